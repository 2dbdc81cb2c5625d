/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Looks up fields by name, and reads a field of any class as a tagged value. Also finds the host,
 * CPU, process and thread of an event record.
 */

#ifndef CTF_VALUE_H
#define CTF_VALUE_H

#include "base/buffer.h"
#include "ctf/cursor.h"

struct ctf_value {
	enum ctf_value_kind {
		VALUE_NONE,
		VALUE_SIGNED,
		VALUE_UNSIGNED,
		VALUE_REAL,
		VALUE_TEXT,
		/* An array or a structure, whose content has not been read. */
		VALUE_COMPOUND
	} kind;
	union {
		uint64_t integer;
		double real;
		/* Not null-terminated, and not checked to be valid UTF-8. */
		struct {
			const char *text;
			size_t len;
		};
	};
	/* The field class, or NULL if the value does not come from a field. */
	const struct ctf_field_class *fc;
};

static inline struct ctf_value value_signed(int64_t value)
{
	return (struct ctf_value){ .kind = VALUE_SIGNED, .integer = value };
}

static inline struct ctf_value value_unsigned(uint64_t value)
{
	return (struct ctf_value){ .kind = VALUE_UNSIGNED, .integer = value };
}

/* NULL gives VALUE_NONE. */
static inline struct ctf_value value_of_text(const char *text)
{
	return (struct ctf_value){ .kind = text ? VALUE_TEXT : VALUE_NONE,
				   .text = text,
				   .len = text ? strlen(text) : 0 };
}

static inline bool value_is_integer(const struct ctf_value *value)
{
	return value->kind == VALUE_SIGNED || value->kind == VALUE_UNSIGNED;
}

/*
 * Reads a number or a string, following the selected option of any variant. For an array or a
 * structure, it returns VALUE_COMPOUND with the decoder at its start. UTF-16 and UTF-32 are
 * converted to UTF-8 in `scratch`.
 */
struct ctf_value ctf_read_value(struct ctf_decoder *decoder, const struct ctf_field_class *fc,
				struct buffer *scratch);

/* Returns the label of the first mapping that contains `value`, or NULL. */
const char *ctf_label(const struct ctf_field_class *fc, uint64_t value);

/*
 * Searches the payload, unless `context_only`, then the specific, common and packet contexts.
 * Returns NULL if there is no such field.
 */
const struct ctf_field *ctf_find_field(const struct ctf_event_class *class, const char *name,
				       bool context_only);

/* Tells where the event records of one class were emitted. */
struct ctf_origin {
	/* Context fields. Each may be NULL. */
	const struct ctf_field *cpu, *pid, *tid;
	/* From the trace's environment. */
	struct ctf_value host;
	/* From the environment too, which has a PID only with LTTng's per-process buffers. */
	struct ctf_value trace_pid;
};

struct ctf_origin ctf_origin_of(const struct ctf_event_class *class);

/* Returns an array with an element for each event class, by `index`. The caller frees it. */
struct ctf_origin *ctf_origins(const struct ctf_trace *trace);

/* Reads the `cpu`, `pid` or `tid` of a struct ctf_origin. A NULL field gives VALUE_NONE. */
static inline struct ctf_value ctf_origin_value(const struct ctf_event *event,
						const struct ctf_field *field)
{
	return field ? value_signed(ctf_field_integer(event, field)) : (struct ctf_value){ 0 };
}

static inline struct ctf_value ctf_origin_pid(const struct ctf_event *event,
					      const struct ctf_origin *origin)
{
	return origin->pid ? ctf_origin_value(event, origin->pid) : origin->trace_pid;
}

#endif /* CTF_VALUE_H */
