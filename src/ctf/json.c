/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Splits the metadata into fragments, and handles each type of fragment. */

#include "ctf/json.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "ctf/json_field_class.h"
#include "ctf/json_property.h"

/* An integer of this many characters may overflow Jansson's signed 64 bits. */
#define LONG_NUMBER 19

static void read_preamble(struct ctf_builder *builder, const json_t *fragment)
{
	struct ctf_trace_class *tc = builder->trace_class;
	const json_t *uuid = json_object_get(fragment, "uuid");
	json_t *extensions = json_object_get(fragment, "extensions");

	if (ctf_json_number(builder, fragment, "version", 0) != 2)
		ctf_fail(builder, "this is not version 2 of CTF");
	if (json_object_size(extensions))
		ctf_fail(builder, "it needs an extension of '%.100s'",
			 json_object_iter_key(json_object_iter(extensions)));
	tc->version = 2;
	tc->has_uuid = json_array_size(uuid) == sizeof(tc->uuid);
	for (size_t i = 0; tc->has_uuid && i < sizeof(tc->uuid); i++)
		tc->uuid[i] = json_integer_value(json_array_get(uuid, i));
}

static void read_trace_class(struct ctf_json *json, const json_t *fragment)
{
	struct ctf_trace_class *tc = json->builder->trace_class;
	json_t *environment = json_object_get(fragment, "environment"), *value;
	const char *name;

	tc->packet_header = ctf_json_scope(json, fragment, "packet-header-field-class");
	json_object_foreach(environment, name, value)
	{
		char number[24];

		snprintf(number, sizeof(number), "%" JSON_INTEGER_FORMAT,
			 json_integer_value(value));
		*arena_push(&tc->arena, tc->environment, tc->environment_count) =
			(struct ctf_env_entry){ ctf_strdup(json->builder, name),
						ctf_strdup(json->builder,
							   json_string_value(value) ?: number) };
	}
}

static void read_clock_class(struct ctf_builder *builder, const json_t *fragment)
{
	const json_t *offset = json_object_get(fragment, "offset-from-origin");
	struct ctf_trace_class *tc = builder->trace_class;
	struct ctf_clock_class clock = {
		.name = ctf_strdup(builder, ctf_json_string(builder, fragment, "id", NULL)),
		.frequency = ctf_json_number(builder, fragment, "frequency", 0),
		.offset_seconds = ctf_json_number(builder, offset, "seconds", 0),
		.offset_cycles = ctf_json_number(builder, offset, "cycles", 0),
	};

	*arena_push(&tc->arena, tc->clock_classes, tc->clock_class_count) = clock;
}

static void read_stream_class(struct ctf_json *json, const json_t *fragment)
{
	struct ctf_builder *builder = json->builder;
	struct ctf_trace_class *tc = builder->trace_class;
	const char *clock = ctf_json_string(builder, fragment, "default-clock-class-id", "");
	struct ctf_stream_class sc = {
		.id = ctf_json_number(builder, fragment, "id", 0),
		.clock_name = *clock ? ctf_strdup(builder, clock) : NULL,
		.packet_context = ctf_json_scope(json, fragment, "packet-context-field-class"),
		.event_header = ctf_json_scope(json, fragment, "event-record-header-field-class"),
		.common_context =
			ctf_json_scope(json, fragment, "event-record-common-context-field-class"),
	};

	*arena_push(&tc->arena, tc->stream_classes, tc->stream_class_count) = sc;
}

static void read_event_class(struct ctf_json *json, const json_t *fragment)
{
	struct ctf_builder *builder = json->builder;
	struct ctf_trace_class *tc = builder->trace_class;
	const char *name = ctf_json_string(builder, fragment, "name", "");
	struct ctf_event_class ec = {
		.name = *name ? ctf_strdup(builder, name) : NULL,
		.id = ctf_json_number(builder, fragment, "id", 0),
		.stream_class_id = ctf_json_number(builder, fragment, "data-stream-class-id", 0),
		.has_stream_class_id = true,
		.specific_context = ctf_json_scope(json, fragment, "specific-context-field-class"),
		.payload = ctf_json_scope(json, fragment, "payload-field-class"),
	};

	*arena_push(&tc->arena, tc->event_classes, tc->event_class_count) = ec;
}

static void read_fragment(struct ctf_json *json, const json_t *fragment)
{
	struct ctf_builder *builder = json->builder;
	const char *type = ctf_json_string(builder, fragment, "type", NULL);

	ctf_add_complexity(builder, 1);
	if (!strcmp(type, "preamble"))
		read_preamble(builder, fragment);
	else if (!builder->trace_class->version)
		ctf_fail(builder, "the preamble must come first");
	else if (!strcmp(type, "field-class-alias"))
		ctf_json_alias(json, fragment);
	else if (!strcmp(type, "trace-class"))
		read_trace_class(json, fragment);
	else if (!strcmp(type, "clock-class"))
		read_clock_class(builder, fragment);
	else if (!strcmp(type, "data-stream-class"))
		read_stream_class(json, fragment);
	else if (!strcmp(type, "event-record-class"))
		read_event_class(json, fragment);
	else
		ctf_fail(builder, "'%.100s' is no type of fragment", type);
}

/* Copies JSON text to `start`, turning long integers into strings. Returns the new length. */
static size_t quote_long_numbers(const char *in, const char *end, char *start)
{
	bool in_string = false;
	char *out = start;

	while (in < end) {
		const char *stop = in + (in_string && *in == '\\' && in + 1 < end ? 2 : 1);
		bool needs_quotes = !in_string && (*in == '-' || isdigit((unsigned char)*in));

		for (bool number = needs_quotes;
		     number && stop < end && *stop && strchr("0123456789.eE+-", *stop); stop++)
			needs_quotes &= isdigit((unsigned char)*stop) != 0;
		needs_quotes &= stop - in >= LONG_NUMBER;
		in_string ^= *in == '"';
		if (needs_quotes)
			*out++ = '"';
		out = mempcpy(out, in, stop - in);
		if (needs_quotes)
			*out++ = '"';
		in = stop;
	}
	return out - start;
}

static void free_json(void *owned)
{
	json_decref(owned);
}

void ctf_parse_json(struct ctf_builder *builder, const char *text, size_t size)
{
	char *quoted = arena_alloc(&builder->scratch, size + size / 8 + 2);
	struct ctf_json json = { .builder = builder, .aliases = json_object() };
	json_t *owned = json_pack("{so}", "aliases", json.aliases);
	const char *end = text + size;
	bool packet_was_truncated = builder->is_truncated;

	builder->cleanup_arg = owned;
	builder->cleanup = free_json;
	builder->position_unit = "fragment";
	builder->is_truncated = false;
	for (const char *next; text < end; text = next) {
		json_error_t error;
		json_t *fragment;

		text++;
		next = memchr(text, RECORD_SEPARATOR, end - text) ?: end;
		if (next == text)
			continue;
		builder->position++;
		fragment = json_loadb(quoted, quote_long_numbers(text, next, quoted), 0, &error);
		if (!fragment) {
			builder->is_truncated = next == end;
			ctf_fail(builder, "%s", error.text);
		}
		json_object_set_new(owned, "fragment", fragment);
		read_fragment(&json, fragment);
	}
	builder->is_truncated = packet_was_truncated;
}
