/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The value of a field, whatever its type, and the facts that most traces give about an event. */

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
		VALUE_COMPOUND
	} kind;
	union {
		uint64_t integer;
		double real;
		/* UTF-8, if the tracer wrote that. It has no NUL at its end. */
		struct {
			const char *text;
			size_t len;
		};
	};
	/* NULL if it is not from a field. */
	const struct ctf_type *type;
};

static inline struct ctf_value value_signed(int64_t value)
{
	return (struct ctf_value){ .kind = VALUE_SIGNED, .integer = value };
}

static inline struct ctf_value value_unsigned(uint64_t value)
{
	return (struct ctf_value){ .kind = VALUE_UNSIGNED, .integer = value };
}

/* With NULL, no value. */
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
 * Reads a number or a text, looking through variants. At an array or a structure, it reads
 * no further. Text in another encoding is converted into `scratch`.
 */
struct ctf_value ctf_read_value(struct ctf_bits *decoder, const struct ctf_type *fc,
				struct buffer *scratch);

/* Returns the first label of an enumeration's value, or NULL. */
const char *ctf_label(const struct ctf_type *fc, uint64_t value);

/* Looks in the payload, unless `context_only`, and then outwards. Returns NULL if there is none. */
const struct ctf_field *ctf_find_field(const struct ctf_event_class *class, const char *name,
				       bool context_only);

/* Where a class has its CPU, process and thread. Each may be NULL. */
struct ctf_origin {
	const struct ctf_field *cpu, *pid, *tid;
	/* From the trace's environment. Only per-process buffers give a pid there. */
	struct ctf_value host, trace_pid;
};

struct ctf_origin ctf_origin_of(const struct ctf_event_class *class);

/* Returns one for each class, by index, to be freed. */
struct ctf_origin *ctf_origins(const struct ctf_trace *trace);

/* For such a field. */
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
