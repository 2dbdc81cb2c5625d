/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Parses TSDL, the metadata language of CTF 1.8. The parser has three layers: top-level blocks
 * (tsdl.c), type declarations (tsdl_type.c), and tokens (tsdl_token.c).
 */

#ifndef CTF_TSDL_H
#define CTF_TSDL_H

#include "ctf/builder.h"

/* Adds each class to the trace class only once its block is complete. */
void ctf_parse_tsdl(struct ctf_builder *builder, const char *text, size_t size);

#endif /* CTF_TSDL_H */
