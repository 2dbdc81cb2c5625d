/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Turns types into programs. Neighbouring fields of fixed size become one step, so that
 * getting past most events is one addition, and a field is read only when it is asked for.
 */

#include "ctf/compile.h"

#include <sys/param.h>

/* Sizes stay below this, so that sums of them cannot wrap. */
#define PLAIN_MAX (UINT64_C(8) * CTF_EVENT_MAX)

static void measure_array(struct ctf_type *type)
{
	const struct ctf_type *element = type->element;

	type->align = MAX(type->align, element->align);
	type->hollow = type->slot || !type->length || element->hollow;
	type->plain =
		!type->slot && element->plain && !element->hollow && type->length <= CTF_LENGTH_MAX;
	if (type->plain && type->length)
		type->size = (type->length - 1) * ctf_align(element->size, element->align) +
			     element->size;
}

static void measure_struct(struct ctf_type *type)
{
	type->plain = type->hollow = true;
	for (size_t i = 0; i < type->member_count; i++) {
		const struct ctf_type *member = type->members[i].type;

		type->align = MAX(type->align, member->align);
		type->plain &= member->plain;
		type->hollow &= member->hollow;
		type->size = ctf_align(type->size, member->align) + member->size;
	}
}

static void measure(struct ctf_type *type)
{
	if (!type)
		return;
	measure(type->element);
	for (size_t i = 0; i < type->member_count; i++)
		measure(type->members[i].type);

	if (type->kind <= CTF_REAL) {
		type->plain = type->bits && !type->slot && !type->role;
		type->size = type->bits;
	} else if (type->kind == CTF_TEXT) {
		type->plain = !type->slot && type->length <= CTF_LENGTH_MAX;
		type->hollow = type->slot || !type->length;
		type->size = 8 * type->length;
	} else if (type->element) {
		measure_array(type);
	} else if (type->kind == CTF_STRUCT) {
		measure_struct(type);
	} else {
		type->hollow = type->kind != CTF_STRING;
	}
	if (!type->plain || type->size > PLAIN_MAX) {
		type->plain = false;
		type->size = 0;
	}
}

/*
 * Offsets in a step hold only if its start is aligned at least as strictly as each of its fields.
 */
static struct ctf_step *step_for(struct ctf_builder *builder, struct ctf_program *program,
				 uint64_t align, bool plain)
{
	struct ctf_step *step =
		program->step_count ? &program->steps[program->step_count - 1] : NULL;

	if (!step || step->type || (step->size && (!plain || align > step->align)))
		step = arena_push(&builder->layout->arena, program->steps, program->step_count);
	step->align = MAX(step->align, align);
	step->size = ctf_align(step->size, align);
	return step;
}

static void add_scope(struct ctf_builder *builder, struct ctf_program *program,
		      const struct ctf_type *type, enum ctf_scope scope)
{
	struct ctf_layout *layout = builder->layout;

	if (!type)
		return;
	ctf_spend(builder, type->member_count / 2);
	step_for(builder, program, type->align, true);
	for (size_t i = 0; i < type->member_count; i++) {
		const struct ctf_member *member = &type->members[i];
		struct ctf_step *step =
			step_for(builder, program, member->type->align, member->type->plain);

		if (!member->type->role)
			*arena_push(&layout->arena, program->fields, program->field_count) =
				(struct ctf_field){ member->name, member->type, scope,
						    step - program->steps, step->size };
		step->size += member->type->size;
		step->type = member->type->plain ? NULL : member->type;
	}
	layout->steps = MAX(layout->steps, program->step_count);
}

static bool is_simple(const struct ctf_type *type, enum ctf_role role)
{
	return type->role == role && type->bits && !type->is_signed && !type->bits_reversed;
}

/* An ID, and then the time: by itself, or as all of the first option of a variant on that ID. */
static struct ctf_short_header short_header_of(const struct ctf_type *header)
{
	struct ctf_short_header none = { 0 }, found = { .id_max = UINT64_MAX };
	const struct ctf_type *rest;

	if (!header || header->member_count != 2 ||
	    !is_simple(header->members[0].type, CTF_EVENT_CLASS))
		return none;
	found.id = header->members[0].type;
	found.align = header->align;
	rest = found.time = header->members[1].type;
	if (rest->kind == CTF_VARIANT && rest->slot == found.id->slot && rest->member_count) {
		const struct ctf_member *option = rest->members;

		rest = option->type;
		if (!option->ranges.count || option->ranges.each->low || rest->kind != CTF_STRUCT ||
		    rest->member_count != 1)
			return none;
		found.id_max = option->ranges.each->high;
		found.time = rest->members->type;
	}
	found.time_align = rest->align;
	return is_simple(found.time, CTF_CLOCK) && !found.time->slot ? found : none;
}

void ctf_compile(struct ctf_builder *builder)
{
	struct ctf_layout *layout = builder->layout;

	layout->slots = MAX(layout->slots, 1);
	measure(layout->packet_header);
	for (size_t i = 0; i < layout->stream_count; i++) {
		struct ctf_stream_class *stream = &layout->streams[i];

		measure(stream->packet_context);
		measure(stream->event_header);
		measure(stream->common_context);
		add_scope(builder, &stream->packet_program, stream->packet_context,
			  CTF_PACKET_CONTEXT);
		stream->short_header = short_header_of(stream->event_header);
	}
	for (size_t i = 0; i < layout->event_count; i++) {
		struct ctf_event_class *event = &layout->events[i];

		measure(event->context);
		measure(event->payload);
		add_scope(builder, &event->program, event->stream->common_context,
			  CTF_COMMON_CONTEXT);
		add_scope(builder, &event->program, event->context, CTF_EVENT_CONTEXT);
		add_scope(builder, &event->program, event->payload, CTF_PAYLOAD);
	}
}
