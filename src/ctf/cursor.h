/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Iterates over the event records of one packet, and gives access to their fields. */

#ifndef CTF_CURSOR_H
#define CTF_CURSOR_H

#include "ctf/packet.h"

#define CTF_NO_TIME INT64_MIN

/* An event record. It is part of its cursor, and is valid only until the cursor moves. */
struct ctf_event {
	const struct ctf_event_class *class;
	/* In ns since the clock's origin, or CTF_NO_TIME. */
	int64_t time;
	const struct ctf_file *file;
	/* Holds the event record. The decoder's position is at its end. */
	struct ctf_packet_buffer buffer;
	/* A copy of the packet's header and context, which the buffer drops as it advances. */
	struct {
		uint8_t *data;
		/* The bit position of each step of the packet context's program. */
		uint64_t *step_starts;
		/* The bit position after the packet context. */
		uint64_t end;
	} packet_context;
};

/* Set the reading and the read size, and zero the rest. */
struct ctf_cursor {
	struct ctf_reading *reading;
	/* The number of bytes to read from the file at a time. */
	size_t read_size;
	struct ctf_event event;
	struct ctf_packet packet;
	/* The packet's stream class, or NULL once the packet has no more event records. */
	const struct ctf_stream_class *stream_class;
};

/* Positions the cursor before the first event record of `packet`. */
void ctf_cursor_set_packet(struct ctf_cursor *cursor, const struct ctf_packet *packet);

/* Moves to the next event record that the reading selects. Returns false at the packet's end. */
bool ctf_cursor_next(struct ctf_cursor *cursor);

void ctf_cursor_free(struct ctf_cursor *cursor);

/*
 * The bit position of the event record's end, counted over all files. It is unique in the trace and
 * the same in every reading, so it can serve as an ID.
 */
static inline uint64_t ctf_event_position(const struct ctf_event *event)
{
	return 8 * (event->file->base + event->buffer.offset) + event->buffer.decoder.position;
}

/* Returns a decoder positioned at a field of the event record or of its packet context. */
static inline struct ctf_decoder ctf_field_decoder(const struct ctf_event *event,
						   const struct ctf_field *field)
{
	const struct ctf_decoder *decoder = &event->buffer.decoder;

	if (field->scope == CTF_PACKET_CONTEXT)
		return (struct ctf_decoder){
			.data = event->packet_context.data,
			.position = event->packet_context.step_starts[field->step] + field->offset,
			.end = event->packet_context.end,
			.slots = decoder->slots
		};
	return (struct ctf_decoder){ .data = decoder->data,
				     .position =
					     event->buffer.step_starts[field->step] + field->offset,
				     .end = decoder->position,
				     .slots = decoder->slots };
}

/* Reads an integer or boolean field. */
static inline uint64_t ctf_field_integer(const struct ctf_event *event,
					 const struct ctf_field *field)
{
	const struct ctf_field_class *fc = field->fc;
	struct ctf_decoder decoder = ctf_field_decoder(event, field);
	uint64_t value;

	if (!fc->bits || fc->bits_reversed)
		return ctf_read_integer(&decoder, fc);
	value = ctf_peek(decoder.data, decoder.position, fc);
	return fc->is_signed ? ctf_extend_sign(value, fc->bits) : value;
}

#endif /* CTF_CURSOR_H */
