/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* CTF 2's metadata: JSON fragments, each after a record separator. */

#include "ctf/json.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "ctf/json_field_class.h"
#include "ctf/json_property.h"

/* So many digits may be beyond the 63 bits of Jansson's integers. */
#define LONG_NUMBER 19

static void read_preamble(struct ctf_builder *builder, const json_t *fragment)
{
	struct ctf_layout *layout = builder->layout;
	const json_t *uuid = json_object_get(fragment, "uuid");
	json_t *extensions = json_object_get(fragment, "extensions");

	if (ctf_json_number(builder, fragment, "version", 0) != 2)
		ctf_fail(builder, "this is not version 2 of CTF");
	if (json_object_size(extensions))
		ctf_fail(builder, "it needs an extension of '%.100s'",
			 json_object_iter_key(json_object_iter(extensions)));
	layout->version = 2;
	layout->has_uuid = json_array_size(uuid) == sizeof(layout->uuid);
	for (size_t i = 0; layout->has_uuid && i < sizeof(layout->uuid); i++)
		layout->uuid[i] = json_integer_value(json_array_get(uuid, i));
}

static void read_trace(struct ctf_json *json, const json_t *fragment)
{
	struct ctf_layout *layout = json->builder->layout;
	json_t *environment = json_object_get(fragment, "environment"), *value;
	const char *name;

	layout->packet_header = ctf_json_scope(json, fragment, "packet-header-field-class");
	json_object_foreach(environment, name, value)
	{
		char number[24];

		snprintf(number, sizeof(number), "%" JSON_INTEGER_FORMAT,
			 json_integer_value(value));
		*arena_push(&layout->arena, layout->environment, layout->environment_count) =
			(struct ctf_setting){ ctf_keep(json->builder, name),
					      ctf_keep(json->builder,
						       json_string_value(value) ?: number) };
	}
}

static void read_clock(struct ctf_builder *builder, const json_t *fragment)
{
	const json_t *offset = json_object_get(fragment, "offset-from-origin");
	struct ctf_layout *layout = builder->layout;
	struct ctf_clock clock = {
		.name = ctf_keep(builder, ctf_json_text(builder, fragment, "id", NULL)),
		.frequency = ctf_json_number(builder, fragment, "frequency", 0),
		.offset_seconds = ctf_json_number(builder, offset, "seconds", 0),
		.offset_cycles = ctf_json_number(builder, offset, "cycles", 0),
	};

	*arena_push(&layout->arena, layout->clocks, layout->clock_count) = clock;
}

static void read_stream(struct ctf_json *json, const json_t *fragment)
{
	struct ctf_builder *builder = json->builder;
	struct ctf_layout *layout = builder->layout;
	const char *clock = ctf_json_text(builder, fragment, "default-clock-class-id", "");
	struct ctf_stream_class stream = {
		.id = ctf_json_number(builder, fragment, "id", 0),
		.clock_name = *clock ? ctf_keep(builder, clock) : NULL,
		.packet_context = ctf_json_scope(json, fragment, "packet-context-field-class"),
		.event_header = ctf_json_scope(json, fragment, "event-record-header-field-class"),
		.common_context =
			ctf_json_scope(json, fragment, "event-record-common-context-field-class"),
	};

	*arena_push(&layout->arena, layout->streams, layout->stream_count) = stream;
}

static void read_event(struct ctf_json *json, const json_t *fragment)
{
	struct ctf_builder *builder = json->builder;
	struct ctf_layout *layout = builder->layout;
	const char *name = ctf_json_text(builder, fragment, "name", "");
	struct ctf_event_class event = {
		.name = *name ? ctf_keep(builder, name) : NULL,
		.id = ctf_json_number(builder, fragment, "id", 0),
		.stream_id = ctf_json_number(builder, fragment, "data-stream-class-id", 0),
		.has_stream_id = true,
		.context = ctf_json_scope(json, fragment, "specific-context-field-class"),
		.payload = ctf_json_scope(json, fragment, "payload-field-class"),
	};

	*arena_push(&layout->arena, layout->events, layout->event_count) = event;
}

static void read_fragment(struct ctf_json *json, const json_t *fragment)
{
	struct ctf_builder *builder = json->builder;
	const char *type = ctf_json_text(builder, fragment, "type", NULL);

	ctf_spend(builder, 1);
	if (!strcmp(type, "preamble"))
		read_preamble(builder, fragment);
	else if (!builder->layout->version)
		ctf_fail(builder, "the preamble must come first");
	else if (!strcmp(type, "field-class-alias"))
		ctf_json_alias(json, fragment);
	else if (!strcmp(type, "trace-class"))
		read_trace(json, fragment);
	else if (!strcmp(type, "clock-class"))
		read_clock(builder, fragment);
	else if (!strcmp(type, "data-stream-class"))
		read_stream(json, fragment);
	else if (!strcmp(type, "event-record-class"))
		read_event(json, fragment);
	else
		ctf_fail(builder, "'%.100s' is no type of fragment", type);
}

/* Puts long whole numbers in quotes, and returns the new length. */
static size_t quote_long_numbers(const char *in, const char *end, char *start)
{
	bool in_string = false;
	char *out = start;

	while (in < end) {
		const char *stop = in + (in_string && *in == '\\' && in + 1 < end ? 2 : 1);
		bool whole = !in_string && (*in == '-' || isdigit((unsigned char)*in));

		for (bool number = whole;
		     number && stop < end && *stop && strchr("0123456789.eE+-", *stop); stop++)
			whole &= isdigit((unsigned char)*stop) != 0;
		whole &= stop - in >= LONG_NUMBER;
		in_string ^= *in == '"';
		if (whole)
			*out++ = '"';
		out = mempcpy(out, in, stop - in);
		if (whole)
			*out++ = '"';
		in = stop;
	}
	return out - start;
}

static void release(void *held)
{
	json_decref(held);
}

void ctf_parse_json(struct ctf_builder *builder, const char *text, size_t size)
{
	char *quoted = arena_alloc(&builder->scratch, size + size / 8 + 2);
	struct ctf_json json = { .builder = builder, .aliases = json_object() };
	json_t *held = json_pack("{so}", "aliases", json.aliases);
	const char *end = text + size;
	bool packet_was_cut = builder->cut;

	builder->held = held;
	builder->release = release;
	builder->unit = "fragment";
	builder->cut = false;
	for (const char *next; text < end; text = next) {
		json_error_t error;
		json_t *fragment;

		text++;
		next = memchr(text, RECORD_SEPARATOR, end - text) ?: end;
		if (next == text)
			continue;
		builder->place++;
		fragment = json_loadb(quoted, quote_long_numbers(text, next, quoted), 0, &error);
		if (!fragment) {
			builder->cut = next == end;
			ctf_fail(builder, "%s", error.text);
		}
		json_object_set_new(held, "fragment", fragment);
		read_fragment(&json, fragment);
	}
	builder->cut = packet_was_cut;
}
