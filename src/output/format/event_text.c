/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The parts of a line that are the same for every event of a class are put together only once. */

#include "config.h"

#include "output/format/event_text.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/time_of_day.h"
#include "output/format/escape.h"

#define NS 1000000000

/* A shorter piece is copied as if it had this size, since a copy of fixed size is faster. */
#define COPY_SIZE 32

/* Some text, and then a field's value. The last piece of a line has no field. */
struct line_piece {
	const char *text;
	size_t len;
	const struct ctf_field *field;
};

struct event_text {
	struct arena arena;
	/* By class index: the pieces of its line, or NULL until the class is first printed. */
	struct line_piece **lines;
	struct buffer scratch;
	/* The latest second that was printed, and its text, such as "10:15:42.". */
	int64_t second;
	struct buffer second_text;
};

struct event_text *event_text_open(const struct ctf_trace *trace)
{
	struct event_text *formatter = memory_zalloc(1, sizeof(*formatter));

	formatter->lines = arena_alloc(&formatter->arena,
				       trace->event_class_count * sizeof(struct line_piece *));
	formatter->second = -1;
	return formatter;
}

void event_text_close(struct event_text *formatter)
{
	arena_free(&formatter->arena);
	buffer_free(&formatter->scratch);
	buffer_free(&formatter->second_text);
	free(formatter);
}

/* In any base but 10, a negative number shows only the bits of its field's size. */
static void put_integer(const struct ctf_field_class *type, uint64_t value, struct buffer *out)
{
	unsigned int bits = type->bits ?: 64;

	if (type->base == 10 && type->is_signed) {
		buffer_signed(out, value);
	} else if (type->base == 10) {
		buffer_decimal(out, value, 0);
	} else if (type->base == 16) {
		buffer_hex(out, value & ctf_mask((bits + 3) / 4 * 4));
	} else if (type->base == 8) {
		buffer_format(out, "0%" PRIo64,
			      value & ctf_mask(bits == 64 ? 64 : (bits + 2) / 3 * 3));
	} else {
		buffer_put(out, "0b");
		while (bits--)
			buffer_char(out, '0' + (value >> bits & 1));
	}
}

static void put_quoted(const char *text, size_t len, struct buffer *out)
{
	buffer_char(out, '"');
	escape_for_c(text, len, out);
	buffer_char(out, '"');
}

static void put_enumeration(const struct ctf_field_class *type, uint64_t value, struct buffer *out)
{
	const char *last = NULL;

	buffer_put(out, "( ");
	for (size_t i = 0; i < type->mappings.count; i++) {
		const struct ctf_range *range = &type->mappings.items[i];

		if (!ctf_in_range(range, value) || (last && !strcmp(last, range->label)))
			continue;
		if (last)
			buffer_put(out, ", ");
		put_quoted(range->label, strlen(range->label), out);
		last = range->label;
	}
	if (!last)
		buffer_put(out, "<unknown>");
	buffer_put(out, " : container = ");
	put_integer(type, value, out);
	buffer_put(out, " )");
}

void event_text_scalar(const struct ctf_value *value, struct buffer *out)
{
	const struct ctf_field_class *type = value->fc;

	if (value->kind == VALUE_TEXT)
		buffer_add(out, value->text, value->len);
	else if (value->kind == VALUE_REAL)
		buffer_format(out, "%g", value->real);
	else if (!value_is_integer(value))
		buffer_put(out, "(none)");
	else if (!type)
		buffer_signed(out, value->integer);
	else if (type->kind == CTF_BOOLEAN)
		buffer_put(out, value->integer ? "true" : "false");
	else if (ctf_label(type, value->integer))
		buffer_put(out, ctf_label(type, value->integer));
	else
		put_integer(type, value->integer, out);
}

static void put_value(struct event_text *formatter, struct ctf_decoder *bits,
		      const struct ctf_field_class *type, struct buffer *out);

static void put_parts(struct event_text *formatter, struct ctf_decoder *bits,
		      const struct ctf_field_class *type, struct buffer *out)
{
	bool is_array = type->kind == CTF_ARRAY, first = true;
	uint64_t count = ctf_begin_compound(bits, type);

	buffer_char(out, is_array ? '[' : '{');
	for (uint64_t i = 0; i < count && !bits->error; i++) {
		const struct ctf_field_class *part = is_array ? type->element : type->members[i].fc;

		if (!is_array && part->role) {
			ctf_skip(bits, part);
			continue;
		}
		buffer_put(out, first ? " " : ", ");
		first = false;
		if (is_array) {
			buffer_char(out, '[');
			buffer_decimal(out, i, 0);
			buffer_char(out, ']');
		} else {
			escape_for_terminal(type->members[i].name, strlen(type->members[i].name),
					    out);
		}
		buffer_put(out, " = ");
		put_value(formatter, bits, part, out);
	}
	buffer_put(out, is_array ? " ]" : " }");
}

static void put_value(struct event_text *formatter, struct ctf_decoder *bits,
		      const struct ctf_field_class *type, struct buffer *out)
{
	const struct ctf_member *option;
	struct ctf_value value;

	if (type->kind == CTF_ARRAY || type->kind == CTF_STRUCT) {
		put_parts(formatter, bits, type, out);
	} else if (type->kind < CTF_ARRAY) {
		value = ctf_read_value(bits, type, &formatter->scratch);
		if (value.kind == VALUE_TEXT)
			put_quoted(value.text, value.len, out);
		else if (type->is_enum)
			put_enumeration(type, value.integer, out);
		else
			event_text_scalar(&value, out);
	} else if ((option = ctf_select_option(bits, type))) {
		buffer_put(out, "{ ");
		put_value(formatter, bits, option->fc, out);
		buffer_put(out, " }");
	} else {
		buffer_put(out, "<none>");
	}
}

struct line_builder {
	struct arena *arena;
	struct line_piece *pieces;
	size_t count;
	struct buffer text;
	bool has_scope;
};

static void end_piece(struct line_builder *builder, const struct ctf_field *field)
{
	char *text = arena_alloc(builder->arena, builder->text.len + COPY_SIZE);

	*arena_push(builder->arena, builder->pieces, builder->count) =
		(struct line_piece){ memcpy(text, buffer_text(&builder->text), builder->text.len),
				     builder->text.len, field };
	builder->text.len = 0;
}

static void add_name(struct line_builder *builder, const char *name)
{
	escape_for_terminal(name, strlen(name), &builder->text);
}

/* A scope whose fields are all hidden is left out, but a scope without fields is printed. */
static void add_scope(struct line_builder *builder, const struct ctf_program *program,
		      enum ctf_scope scope, const struct ctf_field_class *type)
{
	const char *start = builder->has_scope ? ", {" : "{";
	bool shown = type && !type->member_count;

	if (shown)
		buffer_put(&builder->text, start);
	for (size_t i = 0; i < program->field_count; i++) {
		if (program->fields[i].scope != scope)
			continue;
		buffer_format(&builder->text, "%s ", shown ? "," : start);
		add_name(builder, program->fields[i].name);
		buffer_put(&builder->text, " = ");
		end_piece(builder, &program->fields[i]);
		shown = true;
	}
	if (shown)
		buffer_put(&builder->text, " }");
	builder->has_scope |= shown;
}

static struct line_piece *build_line(struct arena *arena, const struct ctf_event_class *class)
{
	static const char *const sources[] = { "hostname", "procname", "vpid" };
	const struct ctf_stream_class *stream = class->stream_class;
	struct line_builder builder = { .arena = arena };
	bool has_source = false;

	for (size_t i = 0; i < 3; i++) {
		const char *source = ctf_env_get(stream->trace_class, sources[i]);

		if (!source)
			continue;
		buffer_format(&builder.text, "%s%s", has_source ? ":" : "", i == 2 ? "(" : "");
		add_name(&builder, source);
		buffer_put(&builder.text, i == 2 ? ")" : "");
		has_source = true;
	}
	buffer_put(&builder.text, has_source ? " " : "");
	add_name(&builder, class->name);
	buffer_put(&builder.text, ": ");
	add_scope(&builder, &stream->packet_program, CTF_PACKET_CONTEXT, stream->packet_context);
	add_scope(&builder, &class->program, CTF_COMMON_CONTEXT, stream->common_context);
	add_scope(&builder, &class->program, CTF_SPECIFIC_CONTEXT, class->specific_context);
	add_scope(&builder, &class->program, CTF_PAYLOAD, class->payload);
	buffer_char(&builder.text, '\n');
	end_piece(&builder, NULL);
	buffer_free(&builder.text);
	return builder.pieces;
}

void event_text_body(struct event_text *formatter, const struct ctf_event *event,
		     struct buffer *out)
{
	struct line_piece **line = &formatter->lines[event->class->index];

	if (!*line)
		*line = build_line(&formatter->arena, event->class);
	for (const struct line_piece *piece = *line;; piece++) {
		const struct ctf_field *field = piece->field;
		char *end = buffer_reserve(out, piece->len + COPY_SIZE);

		if (piece->len <= COPY_SIZE)
			memcpy(end, piece->text, COPY_SIZE);
		else
			memcpy(end, piece->text, piece->len);
		out->len += piece->len;
		if (!field)
			return;
		if (field->fc->kind == CTF_INTEGER && !field->fc->is_enum) {
			put_integer(field->fc, ctf_field_integer(event, field), out);
		} else {
			struct ctf_decoder bits = ctf_field_decoder(event, field);

			put_value(formatter, &bits, field->fc, out);
		}
	}
}

static void put_seconds(uint64_t ns, struct buffer *out)
{
	buffer_decimal(out, ns / NS, 0);
	buffer_char(out, '.');
	buffer_decimal(out, ns % NS, 9);
}

static void put_times(struct event_text *formatter, int64_t time, int64_t previous,
		      struct buffer *out)
{
	uint64_t delta = (uint64_t)time - (uint64_t)previous;

	buffer_char(out, '[');
	if (time < 0) {
		time_of_day_put(time, out);
	} else {
		if (time / NS != formatter->second) {
			formatter->second = time / NS;
			formatter->second_text.len = 0;
			time_of_day_put(time, &formatter->second_text);
			formatter->second_text.len -= 9;
		}
		buffer_add(out, formatter->second_text.data, formatter->second_text.len);
		buffer_decimal(out, time % NS, 9);
	}
	if (previous == CTF_NO_TIME) {
		buffer_put(out, "] (+?.????????\?) ");
	} else {
		/* babeltrace2 stops where time goes back. */
		buffer_add(out, time < previous ? "] (-" : "] (+", 4);
		put_seconds(time < previous ? -delta : delta, out);
		buffer_put(out, ") ");
	}
}

void event_text_line(struct event_text *formatter, const struct ctf_event *event, int64_t previous,
		     struct buffer *out)
{
	if (event->time != CTF_NO_TIME)
		put_times(formatter, event->time, previous, out);
	event_text_body(formatter, event, out);
}
