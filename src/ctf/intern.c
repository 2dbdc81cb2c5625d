/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Parts are shared from the leaves up, so two that are alike have the same bytes, pointers
 * included. */

#include "ctf/intern.h"

#include <stdlib.h>
#include <string.h>

#include "base/map.h"

struct sharing {
	struct arena *arena;
	struct hash_table *parts;
	/* By the address of the original: a list of labels may serve many fields. */
	struct hash_table done;
};

static void *copy(struct sharing *sharing, const void *bytes, size_t size)
{
	return size ? memcpy(arena_alloc(sharing->arena, size), bytes, size) : NULL;
}

static void *share(struct sharing *sharing, const void *bytes, size_t size)
{
	uint64_t hash = hash_text(0, bytes, size);
	void *kept = hash_table_get(sharing->parts, hash, size);

	if (!size || (kept && !memcmp(kept, bytes, size)))
		return kept;
	kept = copy(sharing, bytes, size);
	hash_table_put(sharing->parts, hash, size, kept);
	return kept;
}

static const char *share_text(struct sharing *sharing, const char *text)
{
	return text ? share(sharing, text, strlen(text) + 1) : NULL;
}

static void share_ranges(struct sharing *sharing, struct ctf_ranges *ranges)
{
	struct ctf_range *kept =
		hash_table_get(&sharing->done, (uintptr_t)ranges->each, ranges->count);

	if (!kept && ranges->count) {
		for (size_t i = 0; i < ranges->count; i++)
			ranges->each[i].label = share_text(sharing, ranges->each[i].label);
		kept = share(sharing, ranges->each, ranges->count * sizeof(*kept));
		hash_table_put(&sharing->done, (uintptr_t)ranges->each, ranges->count, kept);
	}
	ranges->each = kept;
}

/* Changes the original, which each use has a copy of. What only resolving needs is left out. */
static struct ctf_type *share_type(struct sharing *sharing, const struct ctf_type *original)
{
	struct ctf_type *type = (struct ctf_type *)original,
			*kept = hash_table_get(&sharing->done, (uintptr_t)type, SIZE_MAX);

	if (kept || !type)
		return kept;
	for (size_t i = 0; i < type->member_count; i++) {
		struct ctf_member *member = &type->members[i];

		member->name = share_text(sharing, member->name);
		member->spelling = NULL;
		member->type = share_type(sharing, member->type);
		share_ranges(sharing, &member->ranges);
	}
	type->members = share(sharing, type->members, type->member_count * sizeof(*type->members));
	type->element = share_type(sharing, type->element);
	type->location = NULL;
	type->clock = NULL;
	share_ranges(sharing, &type->labels);
	kept = share(sharing, type, sizeof(*type));
	hash_table_put(&sharing->done, (uintptr_t)type, SIZE_MAX, kept);
	return kept;
}

static void share_program(struct sharing *sharing, struct ctf_program *program)
{
	for (size_t i = 0; i < program->step_count; i++)
		program->steps[i].type = share_type(sharing, program->steps[i].type);
	for (size_t i = 0; i < program->field_count; i++) {
		program->fields[i].name = share_text(sharing, program->fields[i].name);
		program->fields[i].type = share_type(sharing, program->fields[i].type);
	}
	program->steps =
		share(sharing, program->steps, program->step_count * sizeof(*program->steps));
	program->fields =
		share(sharing, program->fields, program->field_count * sizeof(*program->fields));
}

static void move_stream(struct sharing *sharing, struct ctf_stream_class *stream,
			const struct ctf_layout *from, struct ctf_layout *to)
{
	stream->packet_context = share_type(sharing, stream->packet_context);
	stream->event_header = share_type(sharing, stream->event_header);
	stream->common_context = share_type(sharing, stream->common_context);
	stream->short_header.id = share_type(sharing, stream->short_header.id);
	stream->short_header.time = share_type(sharing, stream->short_header.time);
	share_program(sharing, &stream->packet_program);
	stream->clock_name = NULL;
	if (stream->clock) {
		struct ctf_clock clock = *stream->clock;

		clock.name = share_text(sharing, clock.name);
		stream->clock = share(sharing, &clock, sizeof(clock));
	}
	stream->events = stream->event_count ? to->events + (stream->events - from->events) : NULL;
	stream->layout = to;
}

struct ctf_layout *ctf_share(struct ctf_layout *from, struct arena *arena, struct hash_table *parts)
{
	struct sharing sharing = { .arena = arena, .parts = parts };
	struct ctf_layout *to = copy(&sharing, from, sizeof(*from));

	to->arena = (struct arena){ 0 };
	to->clocks = NULL;
	to->clock_count = 0;
	to->packet_header = share_type(&sharing, from->packet_header);
	to->environment = copy(&sharing, from->environment,
			       from->environment_count * sizeof(*from->environment));
	to->streams = copy(&sharing, from->streams, from->stream_count * sizeof(*from->streams));
	to->events = copy(&sharing, from->events, from->event_count * sizeof(*from->events));
	for (size_t i = 0; i < to->environment_count; i++)
		to->environment[i] =
			(struct ctf_setting){ share_text(&sharing, to->environment[i].name),
					      share_text(&sharing, to->environment[i].value) };
	for (size_t i = 0; i < to->stream_count; i++)
		move_stream(&sharing, &to->streams[i], from, to);
	for (size_t i = 0; i < to->event_count; i++) {
		struct ctf_event_class *event = &to->events[i];

		event->name = share_text(&sharing, event->name);
		event->context = share_type(&sharing, event->context);
		event->payload = share_type(&sharing, event->payload);
		event->stream = to->streams + (event->stream - from->streams);
		share_program(&sharing, &event->program);
	}
	hash_table_free(&sharing.done, NULL);
	ctf_layout_free(from);
	return to;
}
