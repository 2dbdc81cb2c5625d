/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Arrays and structures keep their shape. A variant is its chosen option. */

#include "config.h"

#include "output/format/json.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "output/format/escape.h"

/* The fewer digits, unless those read back as another number. */
static void put_real(double real, struct buffer *out)
{
	char text[32];

	snprintf(text, sizeof(text), "%.15g", real);
	if (strtod(text, NULL) != real)
		snprintf(text, sizeof(text), "%.17g", real);
	buffer_format(out, isfinite(real) ? "%s" : "\"%s\"", text);
}

void json_put_scalar(const struct ctf_value *value, struct buffer *out)
{
	if (value->fc && value->fc->kind == CTF_BOOLEAN)
		buffer_put(out, value->integer ? "true" : "false");
	else if (value->kind == VALUE_SIGNED)
		buffer_signed(out, value->integer);
	else if (value->kind == VALUE_UNSIGNED)
		buffer_decimal(out, value->integer, 0);
	else if (value->kind == VALUE_REAL)
		put_real(value->real, out);
	else if (value->kind == VALUE_TEXT)
		escape_for_json(value->text, value->len, out);
	else
		buffer_put(out, "null");
}

static void put_key(const char *name, struct buffer *out)
{
	escape_for_json(name, strlen(name), out);
	buffer_char(out, ':');
}

static bool has_members(const struct buffer *out)
{
	return !out->len || out->data[out->len - 1] != '{';
}

void json_key(struct buffer *out, const char *key)
{
	if (has_members(out))
		buffer_char(out, ',');
	put_key(key, out);
}

void json_line(struct buffer *out, const char *key)
{
	if (has_members(out))
		buffer_put(out, ",\n");
	put_key(key, out);
}

void json_member(struct buffer *out, const char *key, struct ctf_value value)
{
	json_key(out, key);
	json_put_scalar(&value, out);
}

void json_texts(struct buffer *out, const struct names *texts)
{
	buffer_char(out, '[');
	for_each(text, texts->each, names_count(texts)) {
		buffer_put(out, text > texts->each ? "," : "");
		escape_for_json(*text, strlen(*text), out);
	}
	buffer_char(out, ']');
}

void json_before_table(struct buffer *out, const char *key)
{
	json_line(out, key);
	buffer_flush(out);
}

static void put_value(struct ctf_decoder *bits, const struct ctf_field_class *type,
		      struct buffer *out)
{
	struct buffer scratch = { 0 };
	struct ctf_value value = ctf_read_value(bits, type, &scratch);
	bool is_array;

	if (value.kind != VALUE_COMPOUND) {
		json_put_scalar(&value, out);
		if (scratch.data)
			buffer_free(&scratch);
		return;
	}
	type = value.fc;
	is_array = type->kind == CTF_ARRAY;
	buffer_char(out, is_array ? '[' : '{');
	for (uint64_t i = 0, count = ctf_begin_compound(bits, type); i < count && !bits->error;
	     i++) {
		if (i)
			buffer_char(out, ',');
		if (!is_array)
			put_key(type->members[i].name, out);
		put_value(bits, is_array ? type->element : type->members[i].fc, out);
	}
	buffer_char(out, is_array ? ']' : '}');
}

void json_put_field(const struct ctf_event *event, const struct ctf_field *field,
		    struct buffer *out)
{
	struct ctf_decoder bits = ctf_field_decoder(event, field);

	put_value(&bits, field->fc, out);
}

static void put_label(const struct ctf_event *event, const struct ctf_field *field,
		      struct buffer *out)
{
	struct ctf_value label =
		value_of_text(ctf_label(field->fc, ctf_field_integer(event, field)));

	buffer_char(out, ',');
	escape_for_json(field->name, strlen(field->name), out);
	/* Back inside the quotes. */
	out->len--;
	buffer_put(out, "_label\":");
	json_put_scalar(&label, out);
}

static void put_members(const struct ctf_event *event, const struct ctf_program *program,
			bool payload, struct buffer *out)
{
	for (size_t i = 0; i < program->field_count; i++) {
		const struct ctf_field *field = &program->fields[i];

		if ((field->scope == CTF_PAYLOAD) != payload)
			continue;
		put_key(field->name, out);
		json_put_field(event, field, out);
		if (field->fc->is_enum)
			put_label(event, field, out);
		buffer_char(out, ',');
	}
}

void json_put_fields(const struct ctf_event *event, bool payload, struct buffer *out)
{
	buffer_char(out, '{');
	put_members(event, &event->class->stream_class->packet_program, payload, out);
	put_members(event, &event->class->program, payload, out);
	out->len -= out->data[out->len - 1] == ',';
	buffer_char(out, '}');
}
