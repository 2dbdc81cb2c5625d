/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What a trace's metadata says, in one form for CTF 1.8 and 2. Sizes and offsets are in bits. */

#ifndef CTF_LAYOUT_H
#define CTF_LAYOUT_H

#include "base/arena.h"
#include "base/text.h"

enum ctf_field_kind {
	CTF_INTEGER,
	CTF_BOOLEAN,
	CTF_REAL,
	/* Ends at a NUL. */
	CTF_STRING,
	/* A string in a given number of bytes. */
	CTF_TEXT,
	CTF_ARRAY,
	CTF_STRUCT,
	CTF_VARIANT,
	/* A variant with one option, or nothing. */
	CTF_OPTIONAL,
};

/* What an integer means to the reader itself. Such fields are not shown. */
enum ctf_role {
	CTF_NO_ROLE,
	CTF_MAGIC,
	CTF_STREAM_CLASS,
	CTF_STREAM,
	CTF_CLOCK,
	CTF_END_CLOCK,
	CTF_CONTENT_SIZE,
	CTF_PACKET_SIZE,
	CTF_PACKET_NUMBER,
	CTF_DISCARDED,
	CTF_EVENT_CLASS,
	CTF_ROLES,
};

/* In the order in which they lie in a stream. */
enum ctf_scope {
	CTF_PACKET_HEADER,
	CTF_PACKET_CONTEXT,
	CTF_EVENT_HEADER,
	CTF_COMMON_CONTEXT,
	CTF_EVENT_CONTEXT,
	CTF_PAYLOAD,
	CTF_SCOPE_COUNT,
};

enum ctf_byte_order {
	CTF_TRACE_BYTE_ORDER,
	CTF_LITTLE_ENDIAN,
	CTF_BIG
};

/* Both ends count. Signed ones are in two's complement. */
struct ctf_range {
	uint64_t low, high;
	const char *label;
};

struct ctf_range_set {
	struct ctf_range *each;
	size_t count;
};

static inline bool ctf_in_range(const struct ctf_range *range, uint64_t value)
{
	return value - range->low <= range->high - range->low;
}

struct ctf_member {
	const char *name;
	/* In CTF 1.8, with the underscore that escapes it. */
	const char *raw_name;
	struct ctf_type *type;
	/* Of an option: the selector's values that choose it. */
	struct ctf_range_set ranges;
};

/* Names the field that holds a length or a selector. */
struct ctf_field_location {
	/* CTF_SCOPE_COUNT if it is relative. A NULL name then goes up one structure. */
	enum ctf_scope origin;
	const char **path;
	size_t path_len;
};

struct ctf_type {
	uint8_t kind, role, order;
	/* Of a number: its size, or 0 for a variable length; and 2, 8, 10 or 16. */
	uint8_t bits, base;
	/* Of a string: the bytes in a code unit. In CTF 1.8, also 1 for a character. */
	uint8_t unit;
	bool is_signed, is_enum, bits_reversed;
	/* It always has `size`, and decoding it changes nothing, so it can be stepped over. */
	bool plain;
	/* It may take no room. */
	bool may_be_empty;
	uint32_t align;
	/* Where an integer is kept for later fields, or where those find it; 0 for nowhere. */
	uint32_t slot;
	uint64_t size;
	/* Of an array or a text without a `slot`. */
	uint64_t length;
	const struct ctf_field_location *location;
	struct ctf_type *element;
	struct ctf_member *members;
	size_t member_count;
	struct ctf_range_set labels;
	/* The name of the clock that an integer of CTF 1.8 is mapped to. */
	const char *clock_name;
};

/* A member of a scope. It lies `offset` after the start of its program's step `step`. */
struct ctf_field {
	const char *name;
	const struct ctf_type *type;
	enum ctf_scope scope;
	uint32_t step;
	uint64_t offset;
};

/* Aligns, and then passes `size` bits of plain fields, or else decodes `type`. */
struct ctf_step {
	uint64_t align, size;
	const struct ctf_type *type;
};

/* How to get past a packet's context, or an event's body, and where its fields then are. */
struct ctf_program {
	struct ctf_step *steps;
	struct ctf_field *fields;
	size_t step_count, field_count;
};

struct ctf_clock {
	const char *name;
	uint64_t frequency, offset_cycles;
	int64_t offset_seconds;
	/* Both offsets together. */
	int64_t origin_ns;
};

struct ctf_event_class {
	const char *name;
	uint64_t id, stream_class_id;
	bool has_stream_class_id;
	struct ctf_type *context, *payload;
	struct ctf_stream_class *stream;
	struct ctf_program program;
	/* Counts all classes of the traces that are read together. */
	size_t index;
};

/* A header of an ID and then a timestamp, as most events have. `id` is NULL if none is so. */
struct ctf_short_header {
	const struct ctf_type *id, *timestamp;
	uint64_t align, timestamp_align, id_max;
};

struct ctf_stream_class {
	uint64_t id;
	struct ctf_type *packet_context, *event_header, *common_context;
	const char *clock_name;
	/* NULL if its events have no time. */
	const struct ctf_clock *clock;
	struct ctf_program packet_program;
	struct ctf_short_header short_header;
	/* Sorted by ID. */
	struct ctf_event_class *event_classes;
	size_t event_class_count;
	const struct ctf_layout *layout;
};

struct ctf_env_entry {
	/* A number is in decimal. */
	const char *name, *value;
};

struct ctf_layout {
	struct arena arena;
	/* 1 for CTF 1.8, or 2. */
	int version;
	enum ctf_byte_order byte_order;
	bool has_uuid;
	uint8_t uuid[16];
	struct ctf_type *packet_header;
	struct ctf_env_entry *environment;
	struct ctf_clock *clock_classes;
	/* Sorted by ID. */
	struct ctf_stream_class *streams;
	struct ctf_event_class *events;
	size_t environment_count, clock_class_count, stream_count, event_count;
	/* What a decoder needs room for. */
	size_t slot_count, max_steps;
	/* Counts the layouts of the traces that are read together. */
	size_t index;
	/* The member of the team that has its files. */
	unsigned int reader;
};

void ctf_layout_free(struct ctf_layout *tc);

/* Each returns NULL if there is none. */
const char *ctf_setting(const struct ctf_layout *tc, const char *name);
const struct ctf_stream_class *ctf_stream_class(const struct ctf_layout *tc, uint64_t id);
const struct ctf_event_class *ctf_find_event_class(const struct ctf_stream_class *sc, uint64_t id);

/* Is "" if the trace names none. */
static inline const char *ctf_host_name(const struct ctf_layout *tc)
{
	return ctf_setting(tc, "hostname") ?: "";
}

/* Since the clock's origin, which for LTTng is 1970. */
static inline int64_t ctf_clock_ns(const struct ctf_clock *clock_class, uint64_t cycles)
{
	/* In floating point, so that each digit is the one that babeltrace2 prints. */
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

#endif /* CTF_LAYOUT_H */
