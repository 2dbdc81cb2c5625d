/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Arrays and structures keep their shape. A variant is written as its selected option. */

#include "config.h"

#include "output/format/event_json.h"

#include "output/format/json.h"

static void put_value(struct json *json, struct ctf_decoder *bits,
		      const struct ctf_field_class *type);

static void put_compound(struct json *json, struct ctf_decoder *bits,
			 const struct ctf_field_class *type)
{
	uint64_t count = ctf_begin_compound(bits, type);

	if (type->kind == CTF_ARRAY) {
		json_begin_array(json);
		for (uint64_t i = 0; i < count && !bits->error; i++)
			put_value(json, bits, type->element);
		json_end_array(json);
		return;
	}
	json_begin_object(json);
	for (uint64_t i = 0; i < count && !bits->error; i++) {
		json_key(json, type->members[i].name);
		put_value(json, bits, type->members[i].fc);
	}
	json_end_object(json);
}

static void put_value(struct json *json, struct ctf_decoder *bits,
		      const struct ctf_field_class *type)
{
	struct buffer scratch = { 0 };
	struct ctf_value value = ctf_read_value(bits, type, &scratch);

	if (value.kind == VALUE_COMPOUND)
		put_compound(json, bits, value.fc);
	else
		json_value(json, &value);
	if (scratch.data)
		buffer_free(&scratch);
}

void event_json_field(const struct ctf_event *event, const struct ctf_field *field,
		      struct buffer *out)
{
	struct ctf_decoder bits = ctf_field_decoder(event, field);

	put_value(&(struct json){ .out = out }, &bits, field->fc);
}

static void put_label(struct json *json, const struct ctf_event *event,
		      const struct ctf_field *field)
{
	struct ctf_value label =
		value_of_text(ctf_label(field->fc, ctf_field_integer(event, field)));

	json_key_with_suffix(json, field->name, "_label");
	json_value(json, &label);
}

static void put_members(struct json *json, const struct ctf_event *event,
			const struct ctf_program *program, bool is_payload)
{
	for (size_t i = 0; i < program->field_count; i++) {
		const struct ctf_field *field = &program->fields[i];
		struct ctf_decoder bits;

		if ((field->scope == CTF_PAYLOAD) != is_payload)
			continue;
		bits = ctf_field_decoder(event, field);
		json_key(json, field->name);
		put_value(json, &bits, field->fc);
		if (field->fc->is_enum)
			put_label(json, event, field);
	}
}

static void put_fields(const struct ctf_event *event, bool is_payload, struct buffer *out)
{
	struct json json = { .out = out };

	json_begin_object(&json);
	put_members(&json, event, &event->class->stream_class->packet_program, is_payload);
	put_members(&json, event, &event->class->program, is_payload);
	json_end_object(&json);
}

void event_json_payload(const struct ctf_event *event, struct buffer *out)
{
	put_fields(event, true, out);
}

void event_json_contexts(const struct ctf_event *event, struct buffer *out)
{
	put_fields(event, false, out);
}
