/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A trace class: the content of one metadata file, in a form common to CTF 1.8 and CTF 2. Sizes,
 * alignments and offsets are in bits.
 *
 * The terms are CTF 2's, but "event class" is short for event record class, and "stream class" for
 * data stream class. As in Babeltrace, tc, sc, ec and fc name a trace, stream, event and field
 * class.
 */

#ifndef CTF_TRACE_CLASS_H
#define CTF_TRACE_CLASS_H

#include "base/arena.h"
#include "base/text.h"

/* The order matters: `kind <= CTF_REAL` tests for a number, for example. */
enum ctf_field_kind {
	CTF_INTEGER,
	CTF_BOOLEAN,
	CTF_REAL,
	/* A null-terminated string. */
	CTF_STRING,
	/* A static-length or dynamic-length string. */
	CTF_SIZED_STRING,
	/* A static-length or dynamic-length array. A BLOB is an array of bytes. */
	CTF_ARRAY,
	CTF_STRUCT,
	CTF_VARIANT,
	/* Represented as a variant with one option, which may be absent. */
	CTF_OPTIONAL,
};

/* What an integer field means to the decoder. Fields with a role are hidden from the user. */
enum ctf_role {
	CTF_ROLE_NONE,
	CTF_ROLE_MAGIC,
	CTF_ROLE_STREAM_CLASS_ID,
	CTF_ROLE_STREAM_ID,
	CTF_ROLE_TIMESTAMP,
	CTF_ROLE_END_TIMESTAMP,
	CTF_ROLE_CONTENT_SIZE,
	CTF_ROLE_PACKET_SIZE,
	CTF_ROLE_PACKET_SEQ_NUM,
	CTF_ROLE_EVENTS_DISCARDED,
	CTF_ROLE_EVENT_CLASS_ID,
	CTF_ROLE_COUNT,
};

/* In the order in which they occur in a data stream. */
enum ctf_scope {
	CTF_PACKET_HEADER,
	CTF_PACKET_CONTEXT,
	CTF_EVENT_HEADER,
	CTF_COMMON_CONTEXT,
	CTF_SPECIFIC_CONTEXT,
	CTF_PAYLOAD,
	CTF_SCOPE_COUNT,
};

enum ctf_byte_order {
	/* TSDL's `native`. ctf_resolve() replaces it with the byte order of the trace. */
	CTF_TRACE_BYTE_ORDER,
	CTF_LITTLE_ENDIAN,
	CTF_BIG_ENDIAN
};

/* An inclusive range of integers. Signed bounds are in two's complement. */
struct ctf_range {
	uint64_t low, high;
	/* The name of the mapping, if the range belongs to an enumeration. */
	const char *label;
};

struct ctf_range_set {
	struct ctf_range *items;
	size_t count;
};

static inline bool ctf_in_range(const struct ctf_range *range, uint64_t value)
{
	return value - range->low <= range->high - range->low;
}

/* A member of a structure, or an option of a variant. */
struct ctf_member {
	const char *name;
	/* The name as TSDL spells it, with any leading underscore. NULL after interning. */
	const char *raw_name;
	struct ctf_field_class *fc;
	/* For an option: the values of the selector that select it. */
	struct ctf_range_set ranges;
};

/* Locates the field that holds a dynamic length or a selector. */
struct ctf_field_location {
	/* The scope in which `path` starts, or CTF_SCOPE_COUNT for a relative location. */
	enum ctf_scope origin;
	/* Member names. In a relative location, NULL means the parent structure. */
	const char **path;
	size_t path_len;
};

/* A field class. */
struct ctf_field_class {
	/* An enum ctf_field_kind. */
	uint8_t kind;
	/* An enum ctf_role. */
	uint8_t role;
	/* An enum ctf_byte_order. */
	uint8_t byte_order;
	/* For a number: its length, or 0 for a variable-length integer. */
	uint8_t bits;
	/* The preferred display base: 2, 8, 10 or 16. */
	uint8_t base;
	/* For a string: the bytes in a code unit. A TSDL integer with an encoding has 1. */
	uint8_t code_unit_size;
	bool is_signed, is_enum;
	/* The bit order is the opposite of the byte order's default. */
	bool bits_reversed;
	/* The field has a constant `size`, and no role or slot in it. Decoding may skip it. */
	bool is_skippable;
	/* The field may have a size of 0. */
	bool may_be_empty;
	uint32_t align;
	/*
	 * An index into the decoder's `slots`, or 0 for none. An integer saves its value there. An
	 * array, string or variant finds its dynamic length or selector there.
	 */
	uint32_t slot;
	/* The size of a skippable field. Otherwise 0. */
	uint64_t size;
	/* The static length of an array or string. Unused if there is a `slot`. */
	uint64_t length;
	/* Where the dynamic length or selector is. ctf_resolve() replaces it with `slot`. */
	const struct ctf_field_location *location;
	/* For an array. */
	struct ctf_field_class *element;
	/* A structure's members, or a variant's options. */
	struct ctf_member *members;
	size_t member_count;
	/* The mappings of an enumeration. */
	struct ctf_range_set mappings;
	/* The clock that a TSDL integer is mapped to. NULL after interning. */
	/* Names the default clock class; "" for an unmapped timestamp. NULL after interning. */
	const char *clock_name;
};

/* A top-level member of a scope, and where to find it once the program has run. */
struct ctf_field {
	const char *name;
	const struct ctf_field_class *fc;
	enum ctf_scope scope;
	/* The index of the step that contains the field. */
	uint32_t step;
	/* From the start of that step. */
	uint64_t offset;
};

/* One step of a program: align, and then either skip `size` bits or decode one field. */
struct ctf_step {
	uint64_t align, size;
	/* The class of the field to decode, or NULL to skip. */
	const struct ctf_field_class *fc;
};

/*
 * The steps that advance the decoder over a packet context, or over an event record's contexts and
 * payload. ctf_compile() generates them.
 */
struct ctf_program {
	struct ctf_step *steps;
	struct ctf_field *fields;
	size_t step_count, field_count;
};

/* A clock class. */
struct ctf_clock_class {
	const char *name;
	/* In Hz. */
	uint64_t frequency;
	/* The offset from the origin is the sum of these two. */
	uint64_t offset_cycles;
	int64_t offset_seconds;
	/* The whole offset from the origin, in ns. */
	int64_t origin_ns;
};

struct ctf_event_class {
	const char *name;
	uint64_t id, stream_class_id;
	/* TSDL may omit the ID. The event class then belongs to the first stream class. */
	bool has_stream_class_id;
	/* The specific context and the payload. Either may be NULL. */
	struct ctf_field_class *specific_context, *payload;
	struct ctf_stream_class *stream_class;
	struct ctf_program program;
	/* Unique among the event classes of all traces that are opened together. */
	size_t index;
};

/*
 * The fast path for the usual event record header: a class ID followed by a timestamp. LTTng's
 * compact and large headers have this form, except when they are extended.
 */
struct ctf_short_header {
	/* NULL if the stream class has no such header. */
	const struct ctf_field_class *id;
	const struct ctf_field_class *timestamp;
	uint64_t align, timestamp_align;
	/* A greater ID selects another form of header. */
	uint64_t id_max;
};

struct ctf_stream_class {
	uint64_t id;
	/* Each may be NULL. */
	struct ctf_field_class *packet_context, *event_header, *common_context;
	const char *clock_name;
	/* The default clock class, or NULL if the event records have no timestamp. */
	const struct ctf_clock_class *clock_class;
	struct ctf_program packet_program;
	struct ctf_short_header short_header;
	/* Sorted by ID. */
	struct ctf_event_class *event_classes;
	size_t event_class_count;
	const struct ctf_trace_class *trace_class;
};

struct ctf_env_entry {
	const char *name;
	/* An integer is converted to decimal text. */
	const char *value;
};

/* A trace class, with the trace's environment. */
struct ctf_trace_class {
	/* Owns everything below. It is empty after interning, when the trace's arena does. */
	struct arena arena;
	/* 1 for CTF 1.8, or 2. */
	int version;
	/* CTF 1.8 only. */
	enum ctf_byte_order byte_order;
	bool has_uuid;
	uint8_t uuid[16];
	/* May be NULL. */
	struct ctf_field_class *packet_header;
	struct ctf_env_entry *environment;
	/* Empty after interning: use the clock class of a stream class. */
	struct ctf_clock_class *clock_classes;
	/* The stream classes, sorted by ID. */
	struct ctf_stream_class *stream_classes;
	/* The event classes, sorted by stream class ID and then by their own ID. */
	struct ctf_event_class *event_classes;
	size_t environment_count, clock_class_count, stream_class_count, event_class_count;
	/* The number of slots that a decoder needs. */
	size_t slot_count;
	/* The number of steps in the longest program. */
	size_t max_steps;
	/* Unique among the trace classes that are opened together. */
	size_t index;
	/* The rank that reads this trace's data streams. */
	unsigned int owner_rank;
};

/* Frees the result of ctf_metadata_parse(), which may be NULL. */
void ctf_trace_class_free(struct ctf_trace_class *tc);

/* These look up an environment entry, a stream class and an event class. NULL if absent. */
const char *ctf_env_get(const struct ctf_trace_class *tc, const char *name);
const struct ctf_stream_class *ctf_find_stream_class(const struct ctf_trace_class *tc, uint64_t id);
const struct ctf_event_class *ctf_find_event_class(const struct ctf_stream_class *sc, uint64_t id);

/* Returns "" if the environment has no hostname. */
static inline const char *ctf_host_name(const struct ctf_trace_class *tc)
{
	return ctf_env_get(tc, "hostname") ?: "";
}

/* Converts cycles to ns since the clock's origin, which for LTTng is the Unix epoch. */
static inline int64_t ctf_clock_ns(const struct ctf_clock_class *clock_class, uint64_t cycles)
{
	/* Use floating point as babeltrace2 does, so that both print the same digits. */
	if (clock_class->frequency != 1000000000) {
		double ns = 1e9 * (double)cycles / (double)clock_class->frequency;

		cycles = ns < 0x1p63 ? (uint64_t)ns : INT64_MAX;
	}
	return (int64_t)(cycles + (uint64_t)clock_class->origin_ns);
}

static inline uint64_t ctf_align(uint64_t position, uint64_t align)
{
	return (position + align - 1) & -align;
}

#endif /* CTF_TRACE_CLASS_H */
