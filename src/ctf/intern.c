/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Objects are interned from the leaves up. Equal objects then have equal bytes, pointers included,
 * so they can be hashed and compared as memory.
 */

#include "ctf/intern.h"

#include <stdlib.h>
#include <string.h>

#include "base/map.h"

struct interner {
	struct arena *arena;
	/* The interned objects, by hash and size. */
	struct hash_table *interned;
	/*
	 * The interned copy of each original, by address. Many fields may use one set of mappings.
	 */
	struct hash_table done;
};

static void *copy(struct interner *interner, const void *bytes, size_t size)
{
	return size ? memcpy(arena_alloc(interner->arena, size), bytes, size) : NULL;
}

static void *intern(struct interner *interner, const void *bytes, size_t size)
{
	uint64_t hash = hash_text(0, bytes, size);
	void *kept = hash_table_get(interner->interned, hash, size);

	if (!size || (kept && !memcmp(kept, bytes, size)))
		return kept;
	kept = copy(interner, bytes, size);
	hash_table_put(interner->interned, hash, size, kept);
	return kept;
}

static const char *intern_string(struct interner *interner, const char *text)
{
	return text ? intern(interner, text, strlen(text) + 1) : NULL;
}

static void intern_ranges(struct interner *interner, struct ctf_range_set *ranges)
{
	struct ctf_range *kept =
		hash_table_get(&interner->done, (uintptr_t)ranges->items, ranges->count);

	if (!kept && ranges->count) {
		for (size_t i = 0; i < ranges->count; i++)
			ranges->items[i].label = intern_string(interner, ranges->items[i].label);
		kept = intern(interner, ranges->items, ranges->count * sizeof(*kept));
		hash_table_put(&interner->done, (uintptr_t)ranges->items, ranges->count, kept);
	}
	ranges->items = kept;
}

/*
 * Modifies the original, which is safe because ctf_resolve() gave each use its own copy. Members
 * that only ctf_resolve() needs are cleared.
 */
static struct ctf_field_class *intern_field_class(struct interner *interner,
						  const struct ctf_field_class *original)
{
	struct ctf_field_class *fc = (struct ctf_field_class *)original,
			       *kept = hash_table_get(&interner->done, (uintptr_t)fc, SIZE_MAX);

	if (kept || !fc)
		return kept;
	for (size_t i = 0; i < fc->member_count; i++) {
		struct ctf_member *member = &fc->members[i];

		member->name = intern_string(interner, member->name);
		member->raw_name = NULL;
		member->fc = intern_field_class(interner, member->fc);
		intern_ranges(interner, &member->ranges);
	}
	fc->members = intern(interner, fc->members, fc->member_count * sizeof(*fc->members));
	fc->element = intern_field_class(interner, fc->element);
	fc->location = NULL;
	fc->clock_name = NULL;
	intern_ranges(interner, &fc->mappings);
	kept = intern(interner, fc, sizeof(*fc));
	hash_table_put(&interner->done, (uintptr_t)fc, SIZE_MAX, kept);
	return kept;
}

static void intern_program(struct interner *interner, struct ctf_program *program)
{
	for (size_t i = 0; i < program->step_count; i++)
		program->steps[i].fc = intern_field_class(interner, program->steps[i].fc);
	for (size_t i = 0; i < program->field_count; i++) {
		program->fields[i].name = intern_string(interner, program->fields[i].name);
		program->fields[i].fc = intern_field_class(interner, program->fields[i].fc);
	}
	program->steps =
		intern(interner, program->steps, program->step_count * sizeof(*program->steps));
	program->fields =
		intern(interner, program->fields, program->field_count * sizeof(*program->fields));
}

static void intern_stream_class(struct interner *interner, struct ctf_stream_class *sc,
				const struct ctf_trace_class *from, struct ctf_trace_class *to)
{
	sc->packet_context = intern_field_class(interner, sc->packet_context);
	sc->event_header = intern_field_class(interner, sc->event_header);
	sc->common_context = intern_field_class(interner, sc->common_context);
	sc->short_header.id = intern_field_class(interner, sc->short_header.id);
	sc->short_header.timestamp = intern_field_class(interner, sc->short_header.timestamp);
	intern_program(interner, &sc->packet_program);
	sc->clock_name = NULL;
	if (sc->clock_class) {
		struct ctf_clock_class clock = *sc->clock_class;

		clock.name = intern_string(interner, clock.name);
		sc->clock_class = intern(interner, &clock, sizeof(clock));
	}
	sc->event_classes = sc->event_class_count ?
				    to->event_classes + (sc->event_classes - from->event_classes) :
				    NULL;
	sc->trace_class = to;
}

struct ctf_trace_class *ctf_intern_trace_class(struct ctf_trace_class *from, struct arena *arena,
					       struct hash_table *interned)
{
	struct interner interner = { .arena = arena, .interned = interned };
	struct ctf_trace_class *to = copy(&interner, from, sizeof(*from));

	to->arena = (struct arena){ 0 };
	to->clock_classes = NULL;
	to->clock_class_count = 0;
	to->packet_header = intern_field_class(&interner, from->packet_header);
	to->environment = copy(&interner, from->environment,
			       from->environment_count * sizeof(*from->environment));
	to->stream_classes = copy(&interner, from->stream_classes,
				  from->stream_class_count * sizeof(*from->stream_classes));
	to->event_classes = copy(&interner, from->event_classes,
				 from->event_class_count * sizeof(*from->event_classes));
	for (size_t i = 0; i < to->environment_count; i++)
		to->environment[i] =
			(struct ctf_env_entry){ intern_string(&interner, to->environment[i].name),
						intern_string(&interner,
							      to->environment[i].value) };
	for (size_t i = 0; i < to->stream_class_count; i++)
		intern_stream_class(&interner, &to->stream_classes[i], from, to);
	for (size_t i = 0; i < to->event_class_count; i++) {
		struct ctf_event_class *ec = &to->event_classes[i];

		ec->name = intern_string(&interner, ec->name);
		ec->specific_context = intern_field_class(&interner, ec->specific_context);
		ec->payload = intern_field_class(&interner, ec->payload);
		ec->stream_class = to->stream_classes + (ec->stream_class - from->stream_classes);
		intern_program(&interner, &ec->program);
	}
	hash_table_free(&interner.done, NULL);
	ctf_trace_class_free(from);
	return to;
}
