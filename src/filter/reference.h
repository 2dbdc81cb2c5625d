/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A field as the user names it: len, $ctx.vpid, $app.provider:name, or a part such as ip.bytes[2].
 */

#ifndef FILTER_REFERENCE_H
#define FILTER_REFERENCE_H

#include "ctf/value.h"

struct reference {
	const char *name;
	bool context_only;
	/* A member's name, or else an index. */
	struct path_item {
		const char *member;
		uint64_t index;
	} * path;
	size_t part_count;
	/* By class index, once it is bound. */
	struct binding {
		const struct ctf_field *field;
		/* For what the trace's environment says, such as hostname. */
		struct ctf_value constant;
	} * bindings;
	/* Instead, where it is bound to the columns of rows. */
	size_t column;
};

/* Reads one from the start of `*text`, and moves that on. Returns NULL if none is there. */
struct reference *reference_parse(struct arena *arena, const char **text);

/* `classes` is by class index, or NULL for all. Fails, with the nearest name, if none of them has
 * it. */
bool reference_bind(struct reference *ref, struct arena *arena, const struct ctf_trace *trace,
		    const bool *classes, struct errmsg *errmsg);

static inline bool reference_is_in(const struct reference *ref, const struct ctf_event_class *class)
{
	const struct binding *binding = &ref->bindings[class->index];

	return binding->field || binding->constant.kind;
}

struct ctf_value reference_value(const struct reference *ref, const struct ctf_event *event,
				 struct buffer *scratch);

#endif /* FILTER_REFERENCE_H */
