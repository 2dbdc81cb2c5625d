/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Field lookup, and conversion to struct ctf_value. */

#include "config.h"

#include "ctf/value.h"

#include <iconv.h>
#include <stdlib.h>

/* The result ends at the first invalid code unit. */
static void convert_to_utf8(struct ctf_value *value, struct buffer *scratch)
{
	static const char *const encodings[2][2] = { { "UTF-16LE", "UTF-16BE" },
						     { "UTF-32LE", "UTF-32BE" } };
	iconv_t converter = iconv_open(
		"UTF-8",
		encodings[value->fc->code_unit_size == 4][value->fc->byte_order == CTF_BIG_ENDIAN]);
	size_t left = value->len, capacity = 2 * left;
	char *in = (char *)value->text, *out;

	scratch->len = 0;
	value->text = out = buffer_reserve(scratch, capacity);
	if (converter != (iconv_t)-1) {
		iconv(converter, &in, &left, &out, &capacity);
		iconv_close(converter);
	}
	value->len = out - value->text;
}

struct ctf_value ctf_read_value(struct ctf_decoder *decoder, const struct ctf_field_class *fc,
				struct buffer *scratch)
{
	struct ctf_value value = { .kind = VALUE_COMPOUND, .fc = fc };

	if (fc->kind <= CTF_BOOLEAN) {
		value.kind = fc->is_signed ? VALUE_SIGNED : VALUE_UNSIGNED;
		value.integer = ctf_read_integer(decoder, fc);
		if (fc->kind == CTF_BOOLEAN)
			value.integer = value.integer != 0;
	} else if (fc->kind == CTF_REAL) {
		value.kind = VALUE_REAL;
		value.real = ctf_read_real(decoder, fc);
	} else if (fc->kind <= CTF_SIZED_STRING) {
		value.kind = VALUE_TEXT;
		value.text = ctf_read_string(decoder, fc, &value.len);
		if (fc->code_unit_size > 1)
			convert_to_utf8(&value, scratch);
	} else if (fc->kind >= CTF_VARIANT) {
		const struct ctf_member *option = ctf_select_option(decoder, fc);

		return option ? ctf_read_value(decoder, option->fc, scratch) :
				(struct ctf_value){ 0 };
	}
	return value;
}

const char *ctf_label(const struct ctf_field_class *fc, uint64_t value)
{
	for (size_t i = 0; i < fc->mappings.count; i++)
		if (ctf_in_range(&fc->mappings.items[i], value))
			return fc->mappings.items[i].label;
	return NULL;
}

static const struct ctf_field *find_in(const struct ctf_program *program, const char *name,
				       bool context_only)
{
	for (size_t i = program->field_count; i--;)
		if (!(context_only && program->fields[i].scope == CTF_PAYLOAD) &&
		    !strcmp(program->fields[i].name, name))
			return &program->fields[i];
	return NULL;
}

const struct ctf_field *ctf_find_field(const struct ctf_event_class *class, const char *name,
				       bool context_only)
{
	return find_in(&class->program, name, context_only) ?:
		       find_in(&class->stream_class->packet_program, name, true);
}

static const struct ctf_field *integer_context(const struct ctf_event_class *class,
					       const char *name)
{
	const struct ctf_field *field = ctf_find_field(class, name, true);

	return field && field->fc->kind == CTF_INTEGER ? field : NULL;
}

struct ctf_origin ctf_origin_of(const struct ctf_event_class *class)
{
	const struct ctf_trace_class *tc = class->stream_class->trace_class;
	const char *pid = ctf_env_get(tc, "vpid");

	return (struct ctf_origin){
		.cpu = integer_context(class, "cpu_id"),
		.pid = integer_context(class, "vpid") ?: integer_context(class, "pid"),
		.tid = integer_context(class, "vtid") ?: integer_context(class, "tid"),
		.host = value_of_text(ctf_env_get(tc, "hostname")),
		.trace_pid = pid ? value_signed(strtoll(pid, NULL, 10)) : (struct ctf_value){ 0 },
	};
}

struct ctf_origin *ctf_origins(const struct ctf_trace *trace)
{
	struct ctf_origin *origins =
		memory_resize(NULL, trace->event_class_count, sizeof(*origins));

	for (size_t i = 0; i < trace->event_class_count; i++)
		origins[i] = ctf_origin_of(trace->event_classes[i]);
	return origins;
}
