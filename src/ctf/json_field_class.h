/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Parses the field classes of CTF 2, and keeps track of field class aliases. */

#ifndef CTF_JSON_FIELD_CLASS_H
#define CTF_JSON_FIELD_CLASS_H

#include <jansson.h>

#include "ctf/builder.h"

struct ctf_json {
	struct ctf_builder *builder;
	/* A JSON object that maps each alias name to an index in `alias_classes`. */
	json_t *aliases;
	struct ctf_field_class **alias_classes;
	size_t alias_count;
};

/* Parses the structure field class in the property `key`. Returns NULL if that is absent. */
struct ctf_field_class *ctf_json_scope(struct ctf_json *json, const json_t *fragment,
				       const char *key);

/* Handles a field class alias fragment. */
void ctf_json_alias(struct ctf_json *json, const json_t *fragment);

#endif /* CTF_JSON_FIELD_CLASS_H */
