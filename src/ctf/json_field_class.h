/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* CTF 2's field classes. */

#ifndef CTF_JSON_FIELD_CLASS_H
#define CTF_JSON_FIELD_CLASS_H

#include <jansson.h>

#include "ctf/builder.h"

struct ctf_json {
	struct ctf_builder *builder;
	/* From an alias to its index in `types`. */
	json_t *aliases;
	struct ctf_type **alias_classes;
	size_t alias_count;
};

/* Returns the structure that a property holds, or NULL if it is absent. */
struct ctf_type *ctf_json_scope(struct ctf_json *json, const json_t *fragment, const char *key);
void ctf_json_alias(struct ctf_json *json, const json_t *fragment);

#endif /* CTF_JSON_FIELD_CLASS_H */
