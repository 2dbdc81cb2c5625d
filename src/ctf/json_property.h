/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reads the properties of JSON objects. A property of the wrong type calls ctf_fail(). */

#ifndef CTF_JSON_PROPERTY_H
#define CTF_JSON_PROPERTY_H

#include <jansson.h>

#include "ctf/builder.h"

/* Each returns `fallback` if the property is absent. A string with a NULL fallback is required. */
const char *ctf_json_string(struct ctf_builder *builder, const json_t *object, const char *key,
			    const char *fallback);
uint64_t ctf_json_number(struct ctf_builder *builder, const json_t *object, const char *key,
			 uint64_t fallback);

/* Converts an integer value. `what` names it in the error message. */
uint64_t ctf_json_to_number(struct ctf_builder *builder, const json_t *value, const char *what);

#endif /* CTF_JSON_PROPERTY_H */
