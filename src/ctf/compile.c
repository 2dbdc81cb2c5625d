/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Adjacent skippable fields are merged into one step. So advancing over most event records takes
 * one addition, and a field is decoded only when a caller asks for it.
 */

#include "ctf/compile.h"

#include <sys/param.h>

/* A larger field is not skippable, so that sums of sizes cannot overflow. */
#define SKIPPABLE_SIZE_MAX (UINT64_C(8) * CTF_EVENT_MAX)

static void compute_array_size(struct ctf_field_class *fc)
{
	const struct ctf_field_class *element = fc->element;

	fc->align = MAX(fc->align, element->align);
	fc->may_be_empty = fc->slot || !fc->length || element->may_be_empty;
	fc->is_skippable = !fc->slot && element->is_skippable && !element->may_be_empty &&
			   fc->length <= CTF_LENGTH_MAX;
	if (fc->is_skippable && fc->length)
		fc->size =
			(fc->length - 1) * ctf_align(element->size, element->align) + element->size;
}

static void compute_struct_size(struct ctf_field_class *fc)
{
	fc->is_skippable = fc->may_be_empty = true;
	for (size_t i = 0; i < fc->member_count; i++) {
		const struct ctf_field_class *member = fc->members[i].fc;

		fc->align = MAX(fc->align, member->align);
		fc->is_skippable &= member->is_skippable;
		fc->may_be_empty &= member->may_be_empty;
		fc->size = ctf_align(fc->size, member->align) + member->size;
	}
}

static void compute_size(struct ctf_field_class *fc)
{
	if (!fc)
		return;
	compute_size(fc->element);
	for (size_t i = 0; i < fc->member_count; i++)
		compute_size(fc->members[i].fc);

	if (fc->kind <= CTF_REAL) {
		fc->is_skippable = fc->bits && !fc->slot && !fc->role;
		fc->size = fc->bits;
	} else if (fc->kind == CTF_SIZED_STRING) {
		fc->is_skippable = !fc->slot && fc->length <= CTF_LENGTH_MAX;
		fc->may_be_empty = fc->slot || !fc->length;
		fc->size = 8 * fc->length;
	} else if (fc->element) {
		compute_array_size(fc);
	} else if (fc->kind == CTF_STRUCT) {
		compute_struct_size(fc);
	} else {
		fc->may_be_empty = fc->kind != CTF_STRING;
	}
	if (!fc->is_skippable || fc->size > SKIPPABLE_SIZE_MAX) {
		fc->is_skippable = false;
		fc->size = 0;
	}
}

/*
 * Returns the step for the next field, and starts a new one if needed. Offsets within a step are
 * constant only if the step is aligned at least as strictly as each of its fields.
 */
static struct ctf_step *step_for(struct ctf_builder *builder, struct ctf_program *program,
				 uint64_t align, bool is_skippable)
{
	struct ctf_step *step =
		program->step_count ? &program->steps[program->step_count - 1] : NULL;

	if (!step || step->fc || (step->size && (!is_skippable || align > step->align)))
		step = arena_push(&builder->trace_class->arena, program->steps,
				  program->step_count);
	step->align = MAX(step->align, align);
	step->size = ctf_align(step->size, align);
	return step;
}

static void add_scope(struct ctf_builder *builder, struct ctf_program *program,
		      const struct ctf_field_class *fc, enum ctf_scope scope)
{
	struct ctf_trace_class *tc = builder->trace_class;

	if (!fc)
		return;
	ctf_add_complexity(builder, fc->member_count / 2);
	step_for(builder, program, fc->align, true);
	for (size_t i = 0; i < fc->member_count; i++) {
		const struct ctf_member *member = &fc->members[i];
		struct ctf_step *step =
			step_for(builder, program, member->fc->align, member->fc->is_skippable);

		if (!member->fc->role)
			*arena_push(&tc->arena, program->fields, program->field_count) =
				(struct ctf_field){ member->name, member->fc, scope,
						    step - program->steps, step->size };
		step->size += member->fc->size;
		step->fc = member->fc->is_skippable ? NULL : member->fc;
	}
	tc->max_steps = MAX(tc->max_steps, program->step_count);
}

static bool is_fixed_unsigned(const struct ctf_field_class *fc, enum ctf_role role)
{
	return fc->role == role && fc->bits && !fc->is_signed && !fc->bits_reversed;
}

/*
 * Recognises a header of two members. The first is the class ID. The second is the timestamp, or a
 * variant on that ID whose first option holds only the timestamp.
 */
static struct ctf_short_header short_header_of(const struct ctf_field_class *header)
{
	struct ctf_short_header none = { 0 }, found = { .id_max = UINT64_MAX };
	const struct ctf_field_class *rest;

	if (!header || header->member_count != 2 ||
	    !is_fixed_unsigned(header->members[0].fc, CTF_ROLE_EVENT_CLASS_ID))
		return none;
	found.id = header->members[0].fc;
	found.align = header->align;
	rest = found.timestamp = header->members[1].fc;
	if (rest->kind == CTF_VARIANT && rest->slot == found.id->slot && rest->member_count) {
		const struct ctf_member *option = rest->members;

		rest = option->fc;
		if (!option->ranges.count || option->ranges.items->low ||
		    rest->kind != CTF_STRUCT || rest->member_count != 1)
			return none;
		found.id_max = option->ranges.items->high;
		found.timestamp = rest->members->fc;
	}
	found.timestamp_align = rest->align;
	return is_fixed_unsigned(found.timestamp, CTF_ROLE_TIMESTAMP) && !found.timestamp->slot ?
		       found :
		       none;
}

void ctf_compile(struct ctf_builder *builder)
{
	struct ctf_trace_class *tc = builder->trace_class;

	tc->slot_count = MAX(tc->slot_count, 1);
	compute_size(tc->packet_header);
	for (size_t i = 0; i < tc->stream_class_count; i++) {
		struct ctf_stream_class *sc = &tc->stream_classes[i];

		compute_size(sc->packet_context);
		compute_size(sc->event_header);
		compute_size(sc->common_context);
		add_scope(builder, &sc->packet_program, sc->packet_context, CTF_PACKET_CONTEXT);
		sc->short_header = short_header_of(sc->event_header);
	}
	for (size_t i = 0; i < tc->event_class_count; i++) {
		struct ctf_event_class *ec = &tc->event_classes[i];

		compute_size(ec->specific_context);
		compute_size(ec->payload);
		add_scope(builder, &ec->program, ec->stream_class->common_context,
			  CTF_COMMON_CONTEXT);
		add_scope(builder, &ec->program, ec->specific_context, CTF_SPECIFIC_CONTEXT);
		add_scope(builder, &ec->program, ec->payload, CTF_PAYLOAD);
	}
}
