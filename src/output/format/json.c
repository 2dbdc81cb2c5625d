/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The writer keeps no stack: whether a comma is due depends only on what was written last. */

#include "config.h"

#include "output/format/json.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "output/format/escape.h"

/* The longest key that put_plain_key() takes. */
#define PLAIN_KEY_MAX 64

/* Uses 15 digits, unless those would read back as another number. */
static void spell_real(double real, struct buffer *out)
{
	char text[32];

	snprintf(text, sizeof(text), "%.15g", real);
	if (strtod(text, NULL) != real)
		snprintf(text, sizeof(text), "%.17g", real);
	buffer_format(out, isfinite(real) ? "%s" : "\"%s\"", text);
}

void json_spell(const struct ctf_value *value, struct buffer *out)
{
	if (value->fc && value->fc->kind == CTF_BOOLEAN)
		buffer_put(out, value->integer ? "true" : "false");
	else if (value->kind == VALUE_SIGNED)
		buffer_signed(out, value->integer);
	else if (value->kind == VALUE_UNSIGNED)
		buffer_decimal(out, value->integer, 0);
	else if (value->kind == VALUE_REAL)
		spell_real(value->real, out);
	else if (value->kind == VALUE_TEXT)
		escape_for_json(value->text, value->len, out);
	else
		buffer_put(out, "null");
}

void json_end_array_on_new_line(struct json *json)
{
	buffer_char(json->out, '\n');
	json_end_array(json);
}

void json_new_line(struct json *json)
{
	json_separate(json);
	buffer_char(json->out, '\n');
}

/* Keys are most of what `dump` writes, so a short one that needs no escape is copied in one go. */
static bool put_plain_key(const char *key, struct buffer *out)
{
	char *end = buffer_reserve(out, PLAIN_KEY_MAX + strlen("\"\":"));
	size_t len = 0;

	*end++ = '"';
	for (; len < PLAIN_KEY_MAX && is_plain_in_json(key[len]); len++)
		*end++ = key[len];
	if (key[len])
		return false;
	*end++ = '"';
	*end++ = ':';
	out->len = end - out->data;
	return true;
}

void json_key(struct json *json, const char *key)
{
	json_separate(json);
	if (put_plain_key(key, json->out))
		return;
	escape_for_json(key, strlen(key), json->out);
	buffer_char(json->out, ':');
}

void json_key_with_suffix(struct json *json, const char *name, const char *suffix)
{
	json_separate(json);
	escape_for_json(name, strlen(name), json->out);
	/* The suffix goes before the closing quote. */
	json->out->len--;
	buffer_put(json->out, suffix);
	buffer_put(json->out, "\":");
}

void json_key_on_new_line(struct json *json, const char *key)
{
	if (json->needs_comma)
		json_new_line(json);
	json_key(json, key);
}

static void spell_without_markup(const struct ctf_value *value, struct buffer *out)
{
	struct buffer text = { 0 };

	json_spell(value, &text);
	for_each(c, text.data, text.len) {
		if (*c == '<')
			buffer_put(out, "\\u003c");
		else
			buffer_char(out, *c);
	}
	buffer_free(&text);
}

void json_value(struct json *json, const struct ctf_value *value)
{
	json_separate(json);
	json->needs_comma = true;
	if (json->escapes_markup && value->kind == VALUE_TEXT &&
	    memchr(value->text, '<', value->len))
		spell_without_markup(value, json->out);
	else
		json_spell(value, json->out);
}

void json_strings(struct json *json, const struct names *strings)
{
	json_begin_array(json);
	for_each(string, strings->each, names_count(strings)) {
		struct ctf_value value = value_of_text(*string);

		json_value(json, &value);
	}
	json_end_array(json);
}

void json_raw(struct json *json, const char *text, size_t len)
{
	json_separate(json);
	buffer_add(json->out, text, len);
	json->needs_comma = true;
}

void json_print(struct json *json)
{
	buffer_char(json->out, '\n');
	buffer_flush(json->out);
	buffer_free(json->out);
}
