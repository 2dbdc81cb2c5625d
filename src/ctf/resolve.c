/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Ties a layout together: events to streams, streams to clocks, and fields to those they need. */

#include "ctf/resolve.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/compare.h"

struct resolver {
	struct ctf_builder *builder;
	struct ctf_stream_class *stream;
	/* The copies so far. The last is that of `scope`, and is still growing. */
	struct ctf_type *scopes[CTF_SCOPES];
	enum ctf_scope scope;
	/* The structures around the type that is being copied, outermost first. */
	struct ctf_type *around[CTF_NESTING_MAX + 1];
	unsigned int structures;
	/*
	 * Slots that outlast one event's body are even. The odd ones serve each event class anew.
	 */
	uint32_t next_slot[2];
};

/* A location can lead into each option of a variant, and so to several fields. */
struct target {
	struct resolver *resolver;
	bool in_body;
	const struct ctf_type *field;
};

static void take(struct target *target, struct ctf_type *field)
{
	struct resolver *resolver = target->resolver;
	struct ctf_layout *layout = resolver->builder->layout;
	uint32_t slot = target->field ? target->field->slot : field->slot;

	if (!slot)
		slot = resolver->next_slot[target->in_body] += 2;
	if (field->slot && field->slot != slot)
		ctf_fail(resolver->builder, "two locations overlap in part, which cannot be read");
	if (slot >= layout->slots)
		layout->slots = slot + 1;
	field->slot = slot;
	target->field = field;
}

static void follow(struct target *target, struct ctf_type *type, const char *const *names,
		   size_t count)
{
	ctf_spend(target->resolver->builder, 1);
	if (!type)
		return;
	if (type->kind <= CTF_BOOLEAN && !count)
		take(target, type);
	if (type->kind == CTF_ARRAY)
		follow(target, type->element, names, count);
	/* From the end, since a length mostly comes just before its sequence. */
	for (size_t i = type->member_count; i--;) {
		const struct ctf_member *member = &type->members[i];

		/* Only CTF 1.8 names the option on the way. */
		if (type->kind != CTF_STRUCT && target->resolver->builder->layout->version == 2) {
			follow(target, member->type, names, count);
		} else if (count && *names && !strcmp(member->name, *names)) {
			follow(target, member->type, names + 1, count - 1);
			return;
		}
	}
}

static const struct ctf_type *find_in(struct resolver *resolver, struct ctf_type *root,
				      enum ctf_scope scope, const char *const *names, size_t count)
{
	struct target target = { .resolver = resolver, .in_body = scope >= CTF_EVENT_CONTEXT };

	follow(&target, root, names, count);
	return target.field;
}

/* CTF 2 says how far up to go. CTF 1.8 searches outwards, and then through the earlier scopes. */
static const struct ctf_type *find(struct resolver *resolver, const struct ctf_location *location)
{
	const char *const *names = location->names;
	size_t count = location->count, level = resolver->structures;
	const struct ctf_type *field = NULL;

	if (location->origin < CTF_SCOPES)
		return location->origin > resolver->scope ?
			       NULL :
			       find_in(resolver, resolver->scopes[location->origin],
				       location->origin, names, count);
	for (; !*names && level; names++, count--)
		level--;
	while (!field && level) {
		field = find_in(resolver, resolver->around[--level], resolver->scope, names, count);
		if (resolver->builder->layout->version == 2)
			return field;
	}
	for (int scope = resolver->scope; !field && scope--;)
		field = find_in(resolver, resolver->scopes[scope], scope, names, count);
	return field;
}

static bool take_length_from_environment(const struct ctf_layout *layout, struct ctf_type *type)
{
	const struct ctf_location *location = type->location;
	const char *value = type->kind < CTF_STRUCT && location->count == 2 && location->names[0] &&
					    !strcmp(location->names[0], "env") ?
				    ctf_setting(layout, location->names[1]) :
				    NULL;

	type->length = value ? strtoull(value, NULL, 10) : 0;
	return value;
}

/* In CTF 1.8, the selector's labels name the options. */
static void choose_by_label(struct ctf_builder *builder, struct ctf_member *option,
			    const struct ctf_type *selector)
{
	ctf_spend(builder, selector->labels.count / 16);
	for (int pass = 0; pass < 2 && !option->ranges.count; pass++)
		for (size_t i = 0; i < selector->labels.count; i++)
			if (!strcmp(selector->labels.each[i].label,
				    pass ? option->name : option->spelling))
				*arena_push(&builder->layout->arena, option->ranges.each,
					    option->ranges.count) = selector->labels.each[i];
}

static const struct ctf_type *locate(struct resolver *resolver, struct ctf_type *type)
{
	const struct ctf_location *location = type->location;
	const struct ctf_type *field = location ? find(resolver, location) : NULL;

	if (!location && type->kind == CTF_VARIANT)
		ctf_fail(resolver->builder, "a variant has no selector");
	if (location && !field && !take_length_from_environment(resolver->builder->layout, type))
		ctf_fail(resolver->builder,
			 "no integer '%.100s' comes before the field that needs it",
			 location->names[location->count - 1]);
	if (field)
		type->slot = field->slot;
	type->location = NULL;
	return field;
}

/* In CTF 1.8, a field's name gives its role. */
static void give_role(struct resolver *resolver, struct ctf_type *type, const char *name)
{
	static const struct {
		enum ctf_scope scope;
		enum ctf_role role;
		const char *name;
	} roles[] = {
		{ CTF_PACKET_HEADER, CTF_MAGIC, "magic" },
		{ CTF_PACKET_HEADER, CTF_STREAM_CLASS, "stream_id" },
		{ CTF_PACKET_HEADER, CTF_STREAM, "stream_instance_id" },
		{ CTF_PACKET_CONTEXT, CTF_CLOCK, "timestamp_begin" },
		{ CTF_PACKET_CONTEXT, CTF_END_CLOCK, "timestamp_end" },
		{ CTF_PACKET_CONTEXT, CTF_CONTENT_SIZE, "content_size" },
		{ CTF_PACKET_CONTEXT, CTF_PACKET_SIZE, "packet_size" },
		{ CTF_PACKET_CONTEXT, CTF_PACKET_NUMBER, "packet_seq_num" },
		{ CTF_PACKET_CONTEXT, CTF_DISCARDED, "events_discarded" },
		{ CTF_EVENT_HEADER, CTF_EVENT_CLASS, "id" },
		{ CTF_EVENT_HEADER, CTF_CLOCK, "timestamp" },
	};

	type->role = type->clock ? CTF_CLOCK : CTF_NO_ROLE;
	for (size_t i = 0; i < COUNT_OF(roles); i++)
		if (roles[i].scope == resolver->scope && !strcmp(roles[i].name, name) &&
		    (resolver->scope == CTF_EVENT_HEADER || resolver->structures == 1))
			type->role = roles[i].role;
	if (type->role == CTF_CLOCK && resolver->stream &&
	    (!resolver->stream->clock_name || !*resolver->stream->clock_name))
		resolver->stream->clock_name = type->clock ?: "";
}

/* The copy is in its place before its parts are made, so that a location can lead through it. */
static void copy(struct resolver *resolver, struct ctf_type **place, const struct ctf_type *from,
		 const char *name, unsigned int depth)
{
	struct ctf_builder *builder = resolver->builder;
	struct ctf_layout *layout = builder->layout;
	struct ctf_type *type = arena_new(&layout->arena, struct ctf_type);
	const struct ctf_type *selector;

	ctf_spend(builder, 1);
	ctf_check_depth(builder, depth);
	*type = *from;
	type->element = NULL;
	type->member_count = 0;
	type->members = arena_alloc(&layout->arena, from->member_count * sizeof(*type->members));
	type->order = type->order ?: layout->order;
	if (type->kind == CTF_INTEGER && layout->version == 1)
		give_role(resolver, type, name);
	selector = locate(resolver, type);
	*place = type;

	if (from->element)
		copy(resolver, &type->element, from->element, "", depth + 1);
	if (type->kind == CTF_STRUCT)
		resolver->around[resolver->structures++] = type;
	for (size_t i = 0; i < from->member_count; i++) {
		struct ctf_member *member = &type->members[type->member_count++];

		*member = from->members[i];
		member->type = NULL;
		if (selector && layout->version == 1)
			choose_by_label(builder, member, selector);
		copy(resolver, &member->type, from->members[i].type, member->name, depth + 1);
	}
	resolver->structures -= type->kind == CTF_STRUCT;
}

static void resolve_scope(struct resolver *resolver, enum ctf_scope scope, struct ctf_type **type)
{
	resolver->scope = scope;
	resolver->scopes[scope] = NULL;
	if (*type)
		copy(resolver, &resolver->scopes[scope], *type, "", 1);
	*type = resolver->scopes[scope];
}

static void set_origin(struct ctf_clock *clock)
{
	uint64_t seconds;

	clock->frequency = clock->frequency ?: 1000000000;
	/* CTF 1.8 allows a negative offset. */
	seconds = (int64_t)clock->offset_cycles < 0 ?
			  -((-clock->offset_cycles - 1) / clock->frequency + 1) :
			  clock->offset_cycles / clock->frequency;
	clock->origin_ns = 0;
	clock->origin_ns =
		(int64_t)((seconds + (uint64_t)clock->offset_seconds) * 1000000000 +
			  (uint64_t)ctf_clock_ns(clock, clock->offset_cycles -
								seconds * clock->frequency));
}

/* A timestamp that names no clock has the trace's only one, or else counts ns. */
static const struct ctf_clock *clock_of(struct ctf_builder *builder, const char *name)
{
	static const struct ctf_clock plain = { .name = "", .frequency = 1000000000 };
	const struct ctf_layout *layout = builder->layout;

	if (!*name)
		return layout->clock_count ? layout->clocks : &plain;
	ctf_spend(builder, layout->clock_count / 16);
	for (size_t i = 0; i < layout->clock_count; i++)
		if (layout->clocks[i].name && !strcmp(layout->clocks[i].name, name))
			return &layout->clocks[i];
	ctf_fail(builder, "there is no clock '%.100s'", name);
}

static int by_stream_id(const void *left, const void *right)
{
	const struct ctf_stream_class *a = left, *b = right;

	return COMPARE(a->id, b->id);
}

static int by_event_id(const void *left, const void *right)
{
	const struct ctf_event_class *a = left, *b = right;

	return COMPARE(a->stream_id, b->stream_id) ?: COMPARE(a->id, b->id);
}

static void sort_classes(struct ctf_builder *builder)
{
	struct ctf_layout *layout = builder->layout;

	if (!layout->stream_count)
		(void)arena_push(&layout->arena, layout->streams, layout->stream_count);
	qsort(layout->streams, layout->stream_count, sizeof(*layout->streams), by_stream_id);
	for (size_t i = 1; i < layout->stream_count; i++)
		if (layout->streams[i].id == layout->streams[i - 1].id)
			ctf_fail(builder, "two streams have the ID %" PRIu64,
				 layout->streams[i].id);

	for (size_t i = 0; i < layout->event_count; i++)
		if (!layout->events[i].has_stream_id)
			layout->events[i].stream_id = layout->streams->id;
	if (layout->event_count)
		qsort(layout->events, layout->event_count, sizeof(*layout->events), by_event_id);
	for (size_t i = 0; i < layout->event_count; i++) {
		struct ctf_event_class *event = &layout->events[i];

		event->name = event->name ?: "<unknown>";
		event->stream =
			(struct ctf_stream_class *)ctf_stream_class(layout, event->stream_id);
		if (!event->stream)
			ctf_fail(builder, "the event %.100s is of no stream", event->name);
		if (i && !by_event_id(event, event - 1))
			ctf_fail(builder, "two events have the ID %" PRIu64, event->id);
		if (!event->stream->event_count++)
			event->stream->events = event;
	}
}

void ctf_resolve(struct ctf_builder *builder)
{
	struct ctf_layout *layout = builder->layout;
	struct resolver resolver = { .builder = builder };

	if (!layout->version || (layout->version == 1 && !layout->order))
		ctf_fail(builder, "it is not CTF metadata: it gives no byte order");
	sort_classes(builder);
	for (size_t i = 0; i < layout->clock_count; i++)
		set_origin(&layout->clocks[i]);
	resolve_scope(&resolver, CTF_PACKET_HEADER, &layout->packet_header);
	for (size_t i = 0; i < layout->stream_count; i++) {
		struct ctf_stream_class *stream = resolver.stream = &layout->streams[i];

		stream->layout = layout;
		resolve_scope(&resolver, CTF_PACKET_CONTEXT, &stream->packet_context);
		resolve_scope(&resolver, CTF_EVENT_HEADER, &stream->event_header);
		resolve_scope(&resolver, CTF_COMMON_CONTEXT, &stream->common_context);
		for (size_t j = 0; j < stream->event_count; j++) {
			resolver.next_slot[true] = 1;
			resolve_scope(&resolver, CTF_EVENT_CONTEXT, &stream->events[j].context);
			resolve_scope(&resolver, CTF_PAYLOAD, &stream->events[j].payload);
		}
		stream->clock = stream->clock_name ? clock_of(builder, stream->clock_name) : NULL;
	}
}
