/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A reference to a field as the user writes it: len, $ctx.vpid, $app.provider:name, or a path such
 * as ip.bytes[2]. It is parsed, then bound to a trace, and then read for each event record.
 */

#ifndef FILTER_FIELD_REF_H
#define FILTER_FIELD_REF_H

#include "ctf/value.h"

struct field_ref {
	/* The name of the top-level field. */
	const char *name;
	/* The name had the prefix $ctx or $app. */
	bool context_only;
	/* The member accesses and subscripts after the name. */
	struct path_item {
		/* NULL for a subscript. */
		const char *member;
		uint64_t index;
	} * path;
	size_t path_len;
	/* Once bound to a trace: an element for each event class, by `index`. */
	struct field_binding {
		/* NULL if the event class lacks the field. */
		const struct ctf_field *field;
		/* Otherwise a value from the environment, such as hostname, or VALUE_NONE. */
		struct ctf_value constant;
	} * bindings;
	/* Once bound to columns instead: the index of the column. */
	size_t column;
};

/* Parses a reference at `*text`, and advances `*text` past it. Returns NULL if there is none. */
struct field_ref *field_ref_parse(struct arena *arena, const char **text);

/*
 * Looks the field up in every event class. Fails, and suggests the nearest name, if no class that
 * is marked in `classes` has it. A NULL `classes` marks all.
 */
bool field_ref_bind(struct field_ref *ref, struct arena *arena, const struct ctf_trace *trace,
		    const bool *classes, struct errmsg *errmsg);

static inline bool field_ref_is_in(const struct field_ref *ref, const struct ctf_event_class *class)
{
	const struct field_binding *binding = &ref->bindings[class->index];

	return binding->field || binding->constant.kind;
}

/* Returns VALUE_NONE if the event record lacks the field. See ctf_read_value() for `scratch`. */
struct ctf_value field_ref_value(const struct field_ref *ref, const struct ctf_event *event,
				 struct buffer *scratch);

#endif /* FILTER_FIELD_REF_H */
