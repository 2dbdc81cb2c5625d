/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Field locations are resolved during the copy, so they can only find fields that come earlier. */

#include "ctf/resolve.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/compare.h"

struct resolver {
	struct ctf_builder *builder;
	struct ctf_stream_class *sc;
	/* The copied scopes. The entry for `scope` is still being built. */
	struct ctf_field_class *scopes[CTF_SCOPE_COUNT];
	enum ctf_scope scope;
	/* The structures that enclose the field class being copied, outermost first. */
	struct ctf_field_class *enclosing[CTF_NESTING_MAX + 1];
	unsigned int enclosing_count;
	/*
	 * The last slot allocated, indexed by `in_body`. Even slots are for the scopes that event
	 * classes share. Odd slots are for the specific context and payload, and each event class
	 * reuses them.
	 */
	uint32_t next_slot[2];
};

/*
 * The result of following a field location. A path through a variant can reach a field in each
 * option, and all of those fields get the same slot.
 */
struct location_target {
	struct resolver *resolver;
	/* The path starts in the specific context or the payload. */
	bool in_body;
	/* The last field reached, or NULL. */
	const struct ctf_field_class *field;
};

static void assign_slot(struct location_target *target, struct ctf_field_class *field)
{
	struct resolver *resolver = target->resolver;
	struct ctf_trace_class *tc = resolver->builder->trace_class;
	uint32_t slot = target->field ? target->field->slot : field->slot;

	if (!slot)
		slot = resolver->next_slot[target->in_body] += 2;
	if (field->slot && field->slot != slot)
		ctf_fail(resolver->builder, "two locations overlap in part, which cannot be read");
	if (slot >= tc->slot_count)
		tc->slot_count = slot + 1;
	field->slot = slot;
	target->field = field;
}

static void follow_path(struct location_target *target, struct ctf_field_class *fc,
			const char *const *path, size_t count)
{
	ctf_add_complexity(target->resolver->builder, 1);
	if (!fc)
		return;
	if (fc->kind <= CTF_BOOLEAN && !count)
		assign_slot(target, fc);
	if (fc->kind == CTF_ARRAY)
		follow_path(target, fc->element, path, count);
	/* Search backwards, since a length is usually just before its array. */
	for (size_t i = fc->member_count; i--;) {
		const struct ctf_member *member = &fc->members[i];

		/* A CTF 1.8 path names the variant's option. A CTF 2 path does not. */
		if (fc->kind != CTF_STRUCT &&
		    target->resolver->builder->trace_class->version == 2) {
			follow_path(target, member->fc, path, count);
		} else if (count && *path && !strcmp(member->name, *path)) {
			follow_path(target, member->fc, path + 1, count - 1);
			return;
		}
	}
}

static const struct ctf_field_class *find_in(struct resolver *resolver,
					     struct ctf_field_class *root, enum ctf_scope scope,
					     const char *const *path, size_t count)
{
	struct location_target target = { .resolver = resolver,
					  .in_body = scope >= CTF_SPECIFIC_CONTEXT };

	follow_path(&target, root, path, count);
	return target.field;
}

/*
 * A relative location in CTF 2 says which enclosing structure it starts from. In CTF 1.8, each
 * enclosing structure is tried, innermost first, and then each earlier scope.
 */
static const struct ctf_field_class *find_location(struct resolver *resolver,
						   const struct ctf_field_location *location)
{
	const char *const *path = location->path;
	size_t count = location->path_len, level = resolver->enclosing_count;
	const struct ctf_field_class *field = NULL;

	if (location->origin < CTF_SCOPE_COUNT)
		return location->origin > resolver->scope ?
			       NULL :
			       find_in(resolver, resolver->scopes[location->origin],
				       location->origin, path, count);
	for (; !*path && level; path++, count--)
		level--;
	while (!field && level) {
		field = find_in(resolver, resolver->enclosing[--level], resolver->scope, path,
				count);
		if (resolver->builder->trace_class->version == 2)
			return field;
	}
	for (int scope = resolver->scope; !field && scope--;)
		field = find_in(resolver, resolver->scopes[scope], scope, path, count);
	return field;
}

static bool set_length_from_environment(const struct ctf_trace_class *tc,
					struct ctf_field_class *fc)
{
	const struct ctf_field_location *location = fc->location;
	const char *value = fc->kind < CTF_STRUCT && location->path_len == 2 && location->path[0] &&
					    !strcmp(location->path[0], "env") ?
				    ctf_env_get(tc, location->path[1]) :
				    NULL;

	fc->length = value ? strtoull(value, NULL, 10) : 0;
	return value;
}

/* In CTF 1.8, an option is selected by the enumeration label that has its name. */
static void set_option_ranges(struct ctf_builder *builder, struct ctf_member *option,
			      const struct ctf_field_class *selector)
{
	ctf_add_complexity(builder, selector->mappings.count / 16);
	for (int pass = 0; pass < 2 && !option->ranges.count; pass++)
		for (size_t i = 0; i < selector->mappings.count; i++)
			if (!strcmp(selector->mappings.items[i].label,
				    pass ? option->name : option->raw_name))
				*arena_push(&builder->trace_class->arena, option->ranges.items,
					    option->ranges.count) = selector->mappings.items[i];
}

static const struct ctf_field_class *resolve_location(struct resolver *resolver,
						      struct ctf_field_class *fc)
{
	const struct ctf_field_location *location = fc->location;
	const struct ctf_field_class *field = location ? find_location(resolver, location) : NULL;

	if (!location && fc->kind == CTF_VARIANT)
		ctf_fail(resolver->builder, "a variant has no selector");
	if (location && !field && !set_length_from_environment(resolver->builder->trace_class, fc))
		ctf_fail(resolver->builder,
			 "no integer '%.100s' comes before the field that needs it",
			 location->path[location->path_len - 1]);
	if (field)
		fc->slot = field->slot;
	fc->location = NULL;
	return field;
}

/* In CTF 1.8, a field's role follows from its name and scope. */
static void assign_role(struct resolver *resolver, struct ctf_field_class *fc, const char *name)
{
	static const struct {
		enum ctf_scope scope;
		enum ctf_role role;
		const char *name;
	} roles[] = {
		{ CTF_PACKET_HEADER, CTF_ROLE_MAGIC, "magic" },
		{ CTF_PACKET_HEADER, CTF_ROLE_STREAM_CLASS_ID, "stream_id" },
		{ CTF_PACKET_HEADER, CTF_ROLE_STREAM_ID, "stream_instance_id" },
		{ CTF_PACKET_CONTEXT, CTF_ROLE_TIMESTAMP, "timestamp_begin" },
		{ CTF_PACKET_CONTEXT, CTF_ROLE_END_TIMESTAMP, "timestamp_end" },
		{ CTF_PACKET_CONTEXT, CTF_ROLE_CONTENT_SIZE, "content_size" },
		{ CTF_PACKET_CONTEXT, CTF_ROLE_PACKET_SIZE, "packet_size" },
		{ CTF_PACKET_CONTEXT, CTF_ROLE_PACKET_SEQ_NUM, "packet_seq_num" },
		{ CTF_PACKET_CONTEXT, CTF_ROLE_EVENTS_DISCARDED, "events_discarded" },
		{ CTF_EVENT_HEADER, CTF_ROLE_EVENT_CLASS_ID, "id" },
		{ CTF_EVENT_HEADER, CTF_ROLE_TIMESTAMP, "timestamp" },
	};

	fc->role = fc->clock_name ? CTF_ROLE_TIMESTAMP : CTF_ROLE_NONE;
	for (size_t i = 0; i < COUNT_OF(roles); i++)
		if (roles[i].scope == resolver->scope && !strcmp(roles[i].name, name) &&
		    (resolver->scope == CTF_EVENT_HEADER || resolver->enclosing_count == 1))
			fc->role = roles[i].role;
	if (fc->role == CTF_ROLE_TIMESTAMP && resolver->sc &&
	    (!resolver->sc->clock_name || !*resolver->sc->clock_name))
		resolver->sc->clock_name = fc->clock_name ?: "";
}

/*
 * The copy is stored in `*dest` before its members are copied, so that their locations can lead
 * through it.
 */
static void copy_field_class(struct resolver *resolver, struct ctf_field_class **dest,
			     const struct ctf_field_class *from, const char *name,
			     unsigned int depth)
{
	struct ctf_builder *builder = resolver->builder;
	struct ctf_trace_class *tc = builder->trace_class;
	struct ctf_field_class *fc = arena_new(&tc->arena, struct ctf_field_class);
	const struct ctf_field_class *selector;

	ctf_add_complexity(builder, 1);
	ctf_check_depth(builder, depth);
	*fc = *from;
	fc->element = NULL;
	fc->member_count = 0;
	fc->members = arena_alloc(&tc->arena, from->member_count * sizeof(*fc->members));
	fc->byte_order = fc->byte_order ?: tc->byte_order;
	if (fc->kind == CTF_INTEGER && tc->version == 1)
		assign_role(resolver, fc, name);
	selector = resolve_location(resolver, fc);
	*dest = fc;

	if (from->element)
		copy_field_class(resolver, &fc->element, from->element, "", depth + 1);
	if (fc->kind == CTF_STRUCT)
		resolver->enclosing[resolver->enclosing_count++] = fc;
	for (size_t i = 0; i < from->member_count; i++) {
		struct ctf_member *member = &fc->members[fc->member_count++];

		*member = from->members[i];
		member->fc = NULL;
		if (selector && tc->version == 1)
			set_option_ranges(builder, member, selector);
		copy_field_class(resolver, &member->fc, from->members[i].fc, member->name,
				 depth + 1);
	}
	resolver->enclosing_count -= fc->kind == CTF_STRUCT;
}

static void resolve_scope(struct resolver *resolver, enum ctf_scope scope,
			  struct ctf_field_class **fc)
{
	resolver->scope = scope;
	resolver->scopes[scope] = NULL;
	if (*fc)
		copy_field_class(resolver, &resolver->scopes[scope], *fc, "", 1);
	*fc = resolver->scopes[scope];
}

static void set_origin(struct ctf_clock_class *clock)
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

/* A timestamp that is mapped to no clock uses the first clock class, or 1 GHz if there is none. */
static const struct ctf_clock_class *find_clock_class(struct ctf_builder *builder, const char *name)
{
	static const struct ctf_clock_class default_class = { .name = "", .frequency = 1000000000 };
	const struct ctf_trace_class *tc = builder->trace_class;

	if (!*name)
		return tc->clock_class_count ? tc->clock_classes : &default_class;
	ctf_add_complexity(builder, tc->clock_class_count / 16);
	for (size_t i = 0; i < tc->clock_class_count; i++)
		if (tc->clock_classes[i].name && !strcmp(tc->clock_classes[i].name, name))
			return &tc->clock_classes[i];
	ctf_fail(builder, "there is no clock '%.100s'", name);
}

static int by_stream_class_id(const void *left, const void *right)
{
	const struct ctf_stream_class *a = left, *b = right;

	return COMPARE(a->id, b->id);
}

static int by_event_class_id(const void *left, const void *right)
{
	const struct ctf_event_class *a = left, *b = right;

	return COMPARE(a->stream_class_id, b->stream_class_id) ?: COMPARE(a->id, b->id);
}

static void sort_classes(struct ctf_builder *builder)
{
	struct ctf_trace_class *tc = builder->trace_class;

	if (!tc->stream_class_count)
		(void)arena_push(&tc->arena, tc->stream_classes, tc->stream_class_count);
	qsort(tc->stream_classes, tc->stream_class_count, sizeof(*tc->stream_classes),
	      by_stream_class_id);
	for (size_t i = 1; i < tc->stream_class_count; i++)
		if (tc->stream_classes[i].id == tc->stream_classes[i - 1].id)
			ctf_fail(builder, "two streams have the ID %" PRIu64,
				 tc->stream_classes[i].id);

	for (size_t i = 0; i < tc->event_class_count; i++)
		if (!tc->event_classes[i].has_stream_class_id)
			tc->event_classes[i].stream_class_id = tc->stream_classes->id;
	if (tc->event_class_count)
		qsort(tc->event_classes, tc->event_class_count, sizeof(*tc->event_classes),
		      by_event_class_id);
	for (size_t i = 0; i < tc->event_class_count; i++) {
		struct ctf_event_class *ec = &tc->event_classes[i];

		ec->name = ec->name ?: "<unknown>";
		ec->stream_class =
			(struct ctf_stream_class *)ctf_find_stream_class(tc, ec->stream_class_id);
		if (!ec->stream_class)
			ctf_fail(builder, "the event %.100s is of no stream", ec->name);
		if (i && !by_event_class_id(ec, ec - 1))
			ctf_fail(builder, "two events have the ID %" PRIu64, ec->id);
		if (!ec->stream_class->event_class_count++)
			ec->stream_class->event_classes = ec;
	}
}

void ctf_resolve(struct ctf_builder *builder)
{
	struct ctf_trace_class *tc = builder->trace_class;
	struct resolver resolver = { .builder = builder };

	if (!tc->version || (tc->version == 1 && !tc->byte_order))
		ctf_fail(builder, "it is not CTF metadata: it gives no byte order");
	sort_classes(builder);
	for (size_t i = 0; i < tc->clock_class_count; i++)
		set_origin(&tc->clock_classes[i]);
	resolve_scope(&resolver, CTF_PACKET_HEADER, &tc->packet_header);
	for (size_t i = 0; i < tc->stream_class_count; i++) {
		struct ctf_stream_class *sc = resolver.sc = &tc->stream_classes[i];

		sc->trace_class = tc;
		resolve_scope(&resolver, CTF_PACKET_CONTEXT, &sc->packet_context);
		resolve_scope(&resolver, CTF_EVENT_HEADER, &sc->event_header);
		resolve_scope(&resolver, CTF_COMMON_CONTEXT, &sc->common_context);
		for (size_t j = 0; j < sc->event_class_count; j++) {
			resolver.next_slot[true] = 1;
			resolve_scope(&resolver, CTF_SPECIFIC_CONTEXT,
				      &sc->event_classes[j].specific_context);
			resolve_scope(&resolver, CTF_PAYLOAD, &sc->event_classes[j].payload);
		}
		sc->clock_class = sc->clock_name ? find_clock_class(builder, sc->clock_name) : NULL;
	}
}
