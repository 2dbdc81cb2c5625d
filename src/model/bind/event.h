/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reads the events that a binder has bound, in order of time, and gives access to their fields. */

#ifndef BIND_EVENT_H
#define BIND_EVENT_H

#include "ctf/merge.h"
#include "model/bind/binder.h"
#include "model/bind/time.h"

/* It is valid until its reader returns the next event. */
struct event {
	const struct ctf_event *raw;
	const struct class_binding *binding;
	/* When it was written, on the aligned clock. `raw->time` is on its host's own clock. */
	int64_t time;
	/* Its host's clock. */
	const struct host_clock *clock;
	/* Its bytes, and the bit at which each step of its class's program starts in them. */
	const uint8_t *data;
	const uint64_t *starts;
};

struct event_reader {
	const struct class_binding **bindings;
	struct ctf_merge *merge;
	struct event event;
	/* The sign-extended integers of an event whose binding has `needs_decoding`. */
	uint64_t *decoded;
};

/* The streams that are read together. With a clock, they must all be of its host. */
struct host_streams {
	const struct ctf_stream **each;
	size_t count;
	/* NULL leaves the times on the host's own clock, for a pass before the alignment. */
	const struct host_clock *clock;
};

/* `concurrent` readers are open at one time, and divide the memory for reading among them. */
void event_reader_open(struct event_reader *reader, struct binder *binder,
		       struct host_streams streams, size_t concurrent);
void event_reader_close(struct event_reader *reader);

/* The slow path of event_reader_next(). */
void event_reader_decode(struct event_reader *reader);

/* Returns NULL after the last event. */
static inline const struct event *event_reader_next(struct event_reader *reader)
{
	const struct ctf_event *raw = ctf_merge_next(reader->merge);
	struct event *event = &reader->event;

	if (!raw)
		return NULL;
	event->raw = raw;
	event->binding = reader->bindings[raw->class->index];
	event->time = clock_align(event->clock, raw->time);
	event->data = raw->buffer.decoder.data;
	event->starts = raw->buffer.step_starts;
	if (event->binding->needs_decoding)
		event_reader_decode(reader);
	return event;
}

/* Calls the handler of the event's rule. */
static inline void event_handle(void *state, const struct event *event)
{
	event->binding->rule->handle(state, event);
}

/* Handles every bound event of the streams. */
void binder_read(struct binder *binder, struct host_streams streams, size_t concurrent,
		 void *state);

static inline bool has_field(const struct event *event, unsigned int index)
{
	return event->binding->fields[index];
}

/* Returns an integer field's bits without extending the sign, or 0 if the event lacks the field. */
static inline __attribute__((always_inline)) uint64_t field(const struct event *event,
							    unsigned int index)
{
	const struct field_location *location = &event->binding->locations[index];
	uint64_t word;

	memcpy(&word, event->data + event->starts[location->step] / 8 + location->byte,
	       sizeof(word));
	return le64toh(word) & location->mask;
}

/* The same, but extends the sign of a signed field. */
static inline int64_t field_signed(const struct event *event, unsigned int index)
{
	const struct ctf_field *field = event->binding->fields[index];

	if (event->binding->needs_decoding)
		return le64toh(((const uint64_t *)event->data)[index]);
	return field ? ctf_field_integer(event->raw, field) : 0;
}

/*
 * Returns a field with FIELD_TEXT, which is not null-terminated and is valid as long as the event.
 * If the event lacks the field, `*len` is 0.
 */
const char *field_string(const struct event *event, unsigned int index, size_t *len);

/* Copies up to `capacity` elements of a field with FIELD_ARRAY, and returns how many it copied. */
size_t field_array(const struct event *event, unsigned int index, uint64_t *elements,
		   size_t capacity);

/* For rare events: looks a text field up by name. Returns a copy in `out`, or "" without one. */
const char *field_text(const struct event *event, const char *name, struct buffer *out);

/* When the event was written, in cycles of its clock. */
static inline uint64_t event_cycles(const struct event *event)
{
	return event->raw->buffer.roles.values[CTF_ROLE_TIMESTAMP];
}

/* Converts cycles of the event's clock, as a field may hold them, to its host's own time. */
static inline int64_t cycles_to_host_time(const struct event *event, uint64_t cycles)
{
	return ctf_clock_ns(event->raw->class->stream_class->clock_class, cycles);
}

/* The same, to the aligned clock. */
static inline int64_t cycles_to_time(const struct event *event, uint64_t cycles)
{
	return clock_align(event->clock, cycles_to_host_time(event, cycles));
}

#endif /* BIND_EVENT_H */
