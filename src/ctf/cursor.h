/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Steps through the events of a packet. */

#ifndef CTF_CURSOR_H
#define CTF_CURSOR_H

#include "ctf/packet.h"

#define CTF_NO_TIME INT64_MIN

/* An event is the state of its cursor, and lasts until that moves. */
struct ctf_event {
	const struct ctf_event_class *class;
	/* In ns since the clock's origin, or CTF_NO_TIME. */
	int64_t time;
	const struct ctf_file *file;
	struct ctf_window window;
	/* A copy of the packet's header and context, which the window moves away from. */
	struct {
		uint8_t *data;
		uint64_t *starts;
		uint64_t end;
	} head;
};

/* Set the first two. */
struct ctf_cursor {
	struct ctf_reading *reading;
	/* The bytes that are read at a time. */
	size_t stride;
	struct ctf_event event;
	struct ctf_packet packet;
	/* NULL when the packet has no more. */
	const struct ctf_stream_class *stream_class;
};

void ctf_cursor_enter(struct ctf_cursor *cursor, const struct ctf_packet *packet);

/* Moves to the packet's next event that the reading wants. */
bool ctf_cursor_next(struct ctf_cursor *cursor);

void ctf_cursor_free(struct ctf_cursor *cursor);

/* A number that no other event of the trace has, and this one has in every reading. */
static inline uint64_t ctf_event_place(const struct ctf_event *event)
{
	return 8 * (event->file->base + event->window.offset) + event->window.bits.position;
}

/* Returns a decoder at one of the event's fields, or of its packet's. */
static inline struct ctf_bits ctf_field_bits(const struct ctf_event *event,
					     const struct ctf_field *field)
{
	const struct ctf_bits *decoder = &event->window.bits;

	if (field->scope == CTF_PACKET_CONTEXT)
		return (struct ctf_bits){ .data = event->head.data,
					  .position =
						  event->head.starts[field->step] + field->offset,
					  .end = event->head.end,
					  .slots = decoder->slots };
	return (struct ctf_bits){ .data = decoder->data,
				  .position = event->window.starts[field->step] + field->offset,
				  .end = decoder->position,
				  .slots = decoder->slots };
}

/* The value of a field that is an integer or a boolean. */
static inline uint64_t ctf_field_integer(const struct ctf_event *event,
					 const struct ctf_field *field)
{
	const struct ctf_type *fc = field->type;
	struct ctf_bits decoder = ctf_field_bits(event, field);
	uint64_t value;

	if (!fc->bits || fc->bits_reversed)
		return ctf_read_integer(&decoder, fc);
	value = ctf_peek(decoder.data, decoder.position, fc);
	return fc->is_signed ? ctf_extend_sign(value, fc->bits) : value;
}

#endif /* CTF_CURSOR_H */
