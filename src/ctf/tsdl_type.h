/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* TSDL's types. */

#ifndef CTF_TSDL_TYPE_H
#define CTF_TSDL_TYPE_H

#include "ctf/tsdl_token.h"

struct ctf_type *tsdl_type(struct tsdl_parser *tsdl);
/* Takes a typealias or a typedef, if one comes next. */
bool tsdl_accept_alias(struct tsdl_parser *tsdl);
/* Forgets the names that are newer than `mark`, which was `newest` as their block began. */
void tsdl_leave_scope(struct tsdl_parser *tsdl, const struct type_name *outer_scope);
enum ctf_byte_order tsdl_byte_order(struct tsdl_parser *tsdl, const struct tsdl_value *value);

#endif /* CTF_TSDL_TYPE_H */
