/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Parses TSDL's type declarations into field classes, and keeps track of named types. */

#ifndef CTF_TSDL_TYPE_H
#define CTF_TSDL_TYPE_H

#include "ctf/tsdl_token.h"

/* Consumes a type specifier. The result is in the scratch arena. */
struct ctf_field_class *tsdl_type(struct tsdl_parser *tsdl);

/* Consumes a typealias or typedef declaration, if one is next. */
bool tsdl_accept_alias(struct tsdl_parser *tsdl);

/* Ends a lexical scope, and drops its names. `outer_scope` is `newest` from when it began. */
void tsdl_leave_scope(struct tsdl_parser *tsdl, const struct type_name *outer_scope);

/* Converts the value of a byte_order attribute. */
enum ctf_byte_order tsdl_byte_order(struct tsdl_parser *tsdl, const struct tsdl_value *value);

#endif /* CTF_TSDL_TYPE_H */
