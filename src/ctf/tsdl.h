/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The parser of CTF 1.8's metadata. */

#ifndef CTF_TSDL_H
#define CTF_TSDL_H

#include "ctf/builder.h"

void ctf_parse_tsdl(struct ctf_builder *builder, const char *text, size_t size);

#endif /* CTF_TSDL_H */
