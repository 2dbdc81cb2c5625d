/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Typed access to Jansson's values. */

#include "ctf/json_property.h"

#include <errno.h>
#include <stdlib.h>

const char *ctf_json_string(struct ctf_builder *builder, const json_t *object, const char *key,
			    const char *fallback)
{
	const json_t *value = json_object_get(object, key);
	const char *text = value ? json_string_value(value) : fallback;

	if (!text)
		ctf_fail(builder, "'%s' must be a string", key);
	return text;
}

/* A long integer arrives as a string: see quote_long_numbers() in json.c. */
uint64_t ctf_json_to_number(struct ctf_builder *builder, const json_t *value, const char *what)
{
	const char *text = json_string_value(value) ?: "";
	uint64_t number;
	char *end;

	if (json_is_integer(value))
		return json_integer_value(value);
	errno = 0;
	number = strtoull(text, &end, 10);
	if (end == text || *end || errno)
		ctf_fail(builder, "'%s' must be an integer of up to 64 bits", what);
	return number;
}

uint64_t ctf_json_number(struct ctf_builder *builder, const json_t *object, const char *key,
			 uint64_t fallback)
{
	const json_t *value = json_object_get(object, key);

	return value ? ctf_json_to_number(builder, value, key) : fallback;
}
