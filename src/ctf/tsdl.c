/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Parses TSDL's top-level blocks: trace, env, clock, stream and event. */

#include "ctf/tsdl.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "ctf/tsdl_type.h"

/* One statement in a block: `key = value;` or `key := type;`. */
struct tsdl_attribute {
	const char *key;
	struct tsdl_value value;
	struct ctf_field_class *fc;
};

/* The class that the current block declares. */
union tsdl_block {
	struct ctf_clock_class clock;
	struct ctf_stream_class stream;
	struct ctf_event_class event;
};

static bool has_key(const struct tsdl_attribute *attribute, const char *key)
{
	return !strcmp(attribute->key, key);
}

static struct ctf_field_class *scope_of(struct tsdl_parser *tsdl,
					const struct tsdl_attribute *attribute)
{
	if (!attribute->fc || attribute->fc->kind != CTF_STRUCT)
		ctf_fail(tsdl->builder, "%s must be a structure", attribute->key);
	return attribute->fc;
}

static void set_uuid(struct ctf_trace_class *tc, const char *text)
{
	size_t count = 0;

	for (int len; count < sizeof(tc->uuid); count++, text += len)
		if (sscanf(text += *text == '-', "%2hhx%n", &tc->uuid[count], &len) != 1)
			break;
	tc->has_uuid = count == sizeof(tc->uuid);
}

static void set_trace(struct tsdl_parser *tsdl, union tsdl_block *block,
		      const struct tsdl_attribute *attribute)
{
	struct ctf_trace_class *tc = tsdl->builder->trace_class;

	(void)block;
	if (has_key(attribute, "byte_order"))
		tc->byte_order = tsdl_byte_order(tsdl, &attribute->value);
	else if (has_key(attribute, "uuid"))
		set_uuid(tc, attribute->value.text);
	else if (has_key(attribute, "packet.header"))
		tc->packet_header = scope_of(tsdl, attribute);
}

static void set_environment(struct tsdl_parser *tsdl, union tsdl_block *block,
			    const struct tsdl_attribute *attribute)
{
	struct ctf_trace_class *tc = tsdl->builder->trace_class;
	const struct tsdl_value *value = &attribute->value;
	char number[24];

	(void)block;
	ctf_add_complexity(tsdl->builder, 1);
	snprintf(number, sizeof(number), "%s%" PRIu64, value->negative ? "-" : "",
		 value->negative ? -value->number : value->number);
	*arena_push(&tc->arena, tc->environment, tc->environment_count) =
		(struct ctf_env_entry){ ctf_strdup(tsdl->builder, attribute->key),
					ctf_strdup(tsdl->builder,
						   value->is_number ? number : value->text) };
}

static void set_clock(struct tsdl_parser *tsdl, union tsdl_block *block,
		      const struct tsdl_attribute *attribute)
{
	if (has_key(attribute, "name"))
		block->clock.name = ctf_strdup(tsdl->builder, attribute->value.text);
	else if (has_key(attribute, "freq"))
		block->clock.frequency = tsdl_number(tsdl, &attribute->value);
	else if (has_key(attribute, "offset_s"))
		block->clock.offset_seconds = tsdl_number(tsdl, &attribute->value);
	else if (has_key(attribute, "offset"))
		block->clock.offset_cycles = tsdl_number(tsdl, &attribute->value);
}

static void set_stream(struct tsdl_parser *tsdl, union tsdl_block *block,
		       const struct tsdl_attribute *attribute)
{
	if (has_key(attribute, "id"))
		block->stream.id = tsdl_number(tsdl, &attribute->value);
	else if (has_key(attribute, "packet.context"))
		block->stream.packet_context = scope_of(tsdl, attribute);
	else if (has_key(attribute, "event.header"))
		block->stream.event_header = scope_of(tsdl, attribute);
	else if (has_key(attribute, "event.context"))
		block->stream.common_context = scope_of(tsdl, attribute);
}

static void set_event(struct tsdl_parser *tsdl, union tsdl_block *block,
		      const struct tsdl_attribute *attribute)
{
	block->event.has_stream_class_id |= has_key(attribute, "stream_id");
	if (has_key(attribute, "name"))
		block->event.name = ctf_strdup(tsdl->builder, attribute->value.text);
	else if (has_key(attribute, "id"))
		block->event.id = tsdl_number(tsdl, &attribute->value);
	else if (has_key(attribute, "stream_id"))
		block->event.stream_class_id = tsdl_number(tsdl, &attribute->value);
	else if (has_key(attribute, "context"))
		block->event.specific_context = scope_of(tsdl, attribute);
	else if (has_key(attribute, "fields"))
		block->event.payload = scope_of(tsdl, attribute);
}

/* Parses the block `name` if it is next, and calls `set`, unless NULL, for each attribute. */
static bool accept_block(struct tsdl_parser *tsdl, const char *name, union tsdl_block *block,
			 void (*set)(struct tsdl_parser *, union tsdl_block *,
				     const struct tsdl_attribute *))
{
	const struct type_name *outer_scope = tsdl->newest;

	if (!tsdl_accept(tsdl, name))
		return false;
	ctf_add_complexity(tsdl->builder, 1);
	for (tsdl_expect(tsdl, "{"); !tsdl_accept(tsdl, "}");) {
		struct tsdl_attribute attribute = { .value.text = "" };

		if (tsdl_accept_alias(tsdl))
			continue;
		attribute.key = tsdl_path(tsdl);
		if (tsdl_accept(tsdl, ":=")) {
			attribute.fc = tsdl_type(tsdl);
		} else {
			tsdl_expect(tsdl, "=");
			attribute.value = tsdl_value(tsdl);
		}
		tsdl_expect(tsdl, ";");
		if (set)
			set(tsdl, block, &attribute);
	}
	tsdl_leave_scope(tsdl, outer_scope);
	return true;
}

static void read_declaration(struct tsdl_parser *tsdl)
{
	struct ctf_trace_class *tc = tsdl->builder->trace_class;
	struct arena *arena = &tc->arena;
	union tsdl_block block;

	memset(&block, 0, sizeof(block));
	if (tsdl_accept_alias(tsdl))
		return;
	if (accept_block(tsdl, "event", &block, set_event))
		*arena_push(arena, tc->event_classes, tc->event_class_count) = block.event;
	else if (accept_block(tsdl, "stream", &block, set_stream))
		*arena_push(arena, tc->stream_classes, tc->stream_class_count) = block.stream;
	else if (accept_block(tsdl, "clock", &block, set_clock))
		*arena_push(arena, tc->clock_classes, tc->clock_class_count) = block.clock;
	else if (!accept_block(tsdl, "trace", &block, set_trace) &&
		 !accept_block(tsdl, "env", &block, set_environment) &&
		 !accept_block(tsdl, "callsite", &block, NULL))
		tsdl_type(tsdl);
	tsdl_expect(tsdl, ";");
}

void ctf_parse_tsdl(struct ctf_builder *builder, const char *text, size_t size)
{
	struct tsdl_parser tsdl = { .builder = builder, .next = text, .end = text + size };
	bool packet_was_truncated = builder->is_truncated;

	builder->trace_class->version = 1;
	builder->position_unit = "line";
	builder->position = 1;
	builder->is_truncated = false;
	for (tsdl_advance(&tsdl); tsdl.token.kind != TOKEN_END;)
		read_declaration(&tsdl);
	builder->is_truncated = packet_was_truncated;
}
