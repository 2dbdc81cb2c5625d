/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Parses the metadata of CTF 2: a sequence of JSON fragments. json.c handles the fragments, and
 * json_field_class.c the field classes in them.
 */

#ifndef CTF_JSON_H
#define CTF_JSON_H

#include "ctf/builder.h"

/* Precedes each fragment. */
#define RECORD_SEPARATOR '\x1e'

/* `text` starts with a record separator. Only complete fragments are added to the trace class. */
void ctf_parse_json(struct ctf_builder *builder, const char *text, size_t size);

#endif /* CTF_JSON_H */
