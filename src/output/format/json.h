/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A streaming JSON writer. It places the commas, quotes and colons, and the caller pairs each
 * beginning with its end. Jansson would take a microsecond for each event, and has no integers
 * above 2^63, which tags and addresses can be.
 */

#ifndef FORMAT_JSON_H
#define FORMAT_JSON_H

#include "base/map.h"
#include "ctf/value.h"

/* Set `out`, and leave the rest as zeros. The caller may flush `out` at any time. */
struct json {
	struct buffer *out;
	/* Write each < in a string value as an escape, for JSON inside an HTML element. */
	bool escapes_markup;
	/* A value has just ended, so a further key or value needs a comma before it. */
	bool needs_comma;
};

/* Writes the comma, if one is due. Every function that begins a key or a value calls this. */
static inline void json_separate(struct json *json)
{
	if (json->needs_comma)
		buffer_char(json->out, ',');
	json->needs_comma = false;
}

static inline void json_begin_object(struct json *json)
{
	json_separate(json);
	buffer_char(json->out, '{');
}

static inline void json_end_object(struct json *json)
{
	buffer_char(json->out, '}');
	json->needs_comma = true;
}

static inline void json_begin_array(struct json *json)
{
	json_separate(json);
	buffer_char(json->out, '[');
}

static inline void json_end_array(struct json *json)
{
	buffer_char(json->out, ']');
	json->needs_comma = true;
}

/* Ends an array with its bracket on a new line. */
void json_end_array_on_new_line(struct json *json);

/* Starts a new line for the next key or value, which must follow. */
void json_new_line(struct json *json);

void json_key(struct json *json, const char *key);

/* The key is `name` and then `suffix`, which must need no escaping. */
void json_key_with_suffix(struct json *json, const char *name, const char *suffix);

/* Starts a new line for the key, unless it is the first of its object. */
void json_key_on_new_line(struct json *json, const char *key);

/* VALUE_NONE is null. A real number that JSON lacks becomes a string, such as "nan". */
void json_value(struct json *json, const struct ctf_value *value);

/* A key and its value. */
static inline void json_member(struct json *json, const char *key, struct ctf_value value)
{
	json_key(json, key);
	json_value(json, &value);
}

/* An array of strings. */
void json_strings(struct json *json, const struct names *strings);

/* Writes text that is JSON already: one value, or several with commas between them. */
void json_raw(struct json *json, const char *text, size_t len);

/* Ends the document with a newline, writes it to stdout, and frees `out`. */
void json_print(struct json *json);

/* Appends a value as json_value() spells it. Text and CSV spell their numbers in the same way. */
void json_spell(const struct ctf_value *value, struct buffer *out);

#endif /* FORMAT_JSON_H */
