/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* TSDL's top level: the blocks trace, env, clock, stream and event. */

#include "ctf/tsdl.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "ctf/tsdl_type.h"

/* `key = value;`, or `key := type;`. */
struct entry {
	const char *key;
	struct tsdl_value value;
	struct ctf_type *type;
};

/* A block fills in one of these. */
union draft {
	struct ctf_clock clock;
	struct ctf_stream_class stream;
	struct ctf_event_class event;
};

static bool is(const struct entry *entry, const char *key)
{
	return !strcmp(entry->key, key);
}

static struct ctf_type *scope_of(struct tsdl *tsdl, const struct entry *entry)
{
	if (!entry->type || entry->type->kind != CTF_STRUCT)
		ctf_fail(tsdl->builder, "%s must be a structure", entry->key);
	return entry->type;
}

static void set_uuid(struct ctf_layout *layout, const char *text)
{
	size_t count = 0;

	for (int len; count < sizeof(layout->uuid); count++, text += len)
		if (sscanf(text += *text == '-', "%2hhx%n", &layout->uuid[count], &len) != 1)
			break;
	layout->has_uuid = count == sizeof(layout->uuid);
}

static void set_trace(struct tsdl *tsdl, union draft *draft, const struct entry *entry)
{
	struct ctf_layout *layout = tsdl->builder->layout;

	(void)draft;
	if (is(entry, "byte_order"))
		layout->order = tsdl_order(tsdl, &entry->value);
	else if (is(entry, "uuid"))
		set_uuid(layout, entry->value.text);
	else if (is(entry, "packet.header"))
		layout->packet_header = scope_of(tsdl, entry);
}

static void set_environment(struct tsdl *tsdl, union draft *draft, const struct entry *entry)
{
	struct ctf_layout *layout = tsdl->builder->layout;
	const struct tsdl_value *value = &entry->value;
	char number[24];

	(void)draft;
	ctf_spend(tsdl->builder, 1);
	snprintf(number, sizeof(number), "%s%" PRIu64, value->negative ? "-" : "",
		 value->negative ? -value->number : value->number);
	*arena_push(&layout->arena, layout->environment, layout->environment_count) =
		(struct ctf_setting){ ctf_keep(tsdl->builder, entry->key),
				      ctf_keep(tsdl->builder,
					       value->is_number ? number : value->text) };
}

static void set_clock(struct tsdl *tsdl, union draft *draft, const struct entry *entry)
{
	if (is(entry, "name"))
		draft->clock.name = ctf_keep(tsdl->builder, entry->value.text);
	else if (is(entry, "freq"))
		draft->clock.frequency = tsdl_number(tsdl, &entry->value);
	else if (is(entry, "offset_s"))
		draft->clock.offset_seconds = tsdl_number(tsdl, &entry->value);
	else if (is(entry, "offset"))
		draft->clock.offset_cycles = tsdl_number(tsdl, &entry->value);
}

static void set_stream(struct tsdl *tsdl, union draft *draft, const struct entry *entry)
{
	if (is(entry, "id"))
		draft->stream.id = tsdl_number(tsdl, &entry->value);
	else if (is(entry, "packet.context"))
		draft->stream.packet_context = scope_of(tsdl, entry);
	else if (is(entry, "event.header"))
		draft->stream.event_header = scope_of(tsdl, entry);
	else if (is(entry, "event.context"))
		draft->stream.common_context = scope_of(tsdl, entry);
}

static void set_event(struct tsdl *tsdl, union draft *draft, const struct entry *entry)
{
	draft->event.has_stream_id |= is(entry, "stream_id");
	if (is(entry, "name"))
		draft->event.name = ctf_keep(tsdl->builder, entry->value.text);
	else if (is(entry, "id"))
		draft->event.id = tsdl_number(tsdl, &entry->value);
	else if (is(entry, "stream_id"))
		draft->event.stream_id = tsdl_number(tsdl, &entry->value);
	else if (is(entry, "context"))
		draft->event.context = scope_of(tsdl, entry);
	else if (is(entry, "fields"))
		draft->event.payload = scope_of(tsdl, entry);
}

/* Takes the block `name` if it comes next. `set` may be NULL. */
static bool accept_block(struct tsdl *tsdl, const char *name, union draft *draft,
			 void (*set)(struct tsdl *, union draft *, const struct entry *))
{
	const struct type_name *mark = tsdl->newest;

	if (!tsdl_accept(tsdl, name))
		return false;
	ctf_spend(tsdl->builder, 1);
	for (tsdl_expect(tsdl, "{"); !tsdl_accept(tsdl, "}");) {
		struct entry entry = { .value.text = "" };

		if (tsdl_accept_naming(tsdl))
			continue;
		entry.key = tsdl_path(tsdl);
		if (tsdl_accept(tsdl, ":=")) {
			entry.type = tsdl_type(tsdl);
		} else {
			tsdl_expect(tsdl, "=");
			entry.value = tsdl_value(tsdl);
		}
		tsdl_expect(tsdl, ";");
		if (set)
			set(tsdl, draft, &entry);
	}
	tsdl_forget_names(tsdl, mark);
	return true;
}

static void read_declaration(struct tsdl *tsdl)
{
	struct ctf_layout *layout = tsdl->builder->layout;
	struct arena *arena = &layout->arena;
	union draft draft;

	memset(&draft, 0, sizeof(draft));
	if (tsdl_accept_naming(tsdl))
		return;
	if (accept_block(tsdl, "event", &draft, set_event))
		*arena_push(arena, layout->events, layout->event_count) = draft.event;
	else if (accept_block(tsdl, "stream", &draft, set_stream))
		*arena_push(arena, layout->streams, layout->stream_count) = draft.stream;
	else if (accept_block(tsdl, "clock", &draft, set_clock))
		*arena_push(arena, layout->clocks, layout->clock_count) = draft.clock;
	else if (!accept_block(tsdl, "trace", &draft, set_trace) &&
		 !accept_block(tsdl, "env", &draft, set_environment) &&
		 !accept_block(tsdl, "callsite", &draft, NULL))
		tsdl_type(tsdl);
	tsdl_expect(tsdl, ";");
}

void ctf_parse_tsdl(struct ctf_builder *builder, const char *text, size_t size)
{
	struct tsdl tsdl = { .builder = builder, .next = text, .end = text + size };
	bool packet_was_cut = builder->cut;

	builder->layout->version = 1;
	builder->unit = "line";
	builder->place = 1;
	builder->cut = false;
	for (tsdl_advance(&tsdl); tsdl.token.kind != TOKEN_END;)
		read_declaration(&tsdl);
	builder->cut = packet_was_cut;
}
