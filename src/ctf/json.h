/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The parser of CTF 2's metadata. */

#ifndef CTF_JSON_H
#define CTF_JSON_H

#include "ctf/builder.h"

/* Comes before each fragment of CTF 2's metadata. */
#define RECORD_SEPARATOR '\x1e'

void ctf_parse_json(struct ctf_builder *builder, const char *text, size_t size);

#endif /* CTF_JSON_H */
