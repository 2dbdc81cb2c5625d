/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The reader's inner loop: it decodes a header, and runs the event class's program. */

#include "config.h"

#include "ctf/cursor.h"

#include <stdlib.h>
#include <sys/param.h>

#include "ctf/limits.h"

/* The buffer advances by multiples of this many bytes, which preserves every field's alignment. */
#define BUFFER_ALIGN (CTF_ALIGN_MAX / 8)

/* The bits of packet content from the start of the buffer onwards. */
static uint64_t content_left(const struct ctf_cursor *cursor)
{
	return cursor->packet.content_size -
	       8 * (cursor->event.buffer.offset - cursor->packet.offset);
}

static bool abandon_packet(struct ctf_cursor *cursor, uint64_t position, const char *cause)
{
	/* The packet iterator has already warned of a truncated packet. */
	if (cause != ctf_error_past_end || !cursor->packet.is_truncated)
		ctf_warn_damage(cursor->reading->trace, cursor->packet.file,
				cursor->event.buffer.offset + position / 8,
				cause == ctf_error_past_end ?
					"an event runs past the end of its packet" :
					cause,
				CTF_BAD_EVENT);
	cursor->stream_class = NULL;
	return false;
}

void ctf_cursor_set_packet(struct ctf_cursor *cursor, const struct ctf_packet *packet)
{
	struct ctf_event *event = &cursor->event;
	struct ctf_packet_buffer *buffer = &event->buffer;
	size_t size, steps;

	cursor->packet = *packet;
	event->file = packet->file;
	cursor->stream_class =
		ctf_packet_buffer_begin(buffer, packet->file, packet->offset,
					MIN(cursor->read_size, packet->content_size / 8 + 1));
	if (!cursor->stream_class || buffer->decoder.position > packet->content_size) {
		abandon_packet(cursor, 0, buffer->decoder.error ?: "the packet has changed");
		return;
	}
	buffer->decoder.end = MIN(buffer->decoder.end, packet->content_size);

	size = (buffer->decoder.position + 7) / 8 + CTF_DECODER_PADDING;
	steps = cursor->stream_class->packet_program.step_count;
	event->packet_context.end = buffer->decoder.position;
	event->packet_context.data =
		memcpy(memory_resize(event->packet_context.data, size, 1), buffer->data, size);
	event->packet_context.step_starts =
		memory_resize(event->packet_context.step_starts, steps, sizeof(uint64_t));
	for (size_t i = 0; i < steps; i++)
		event->packet_context.step_starts[i] = buffer->step_starts[i];
}

/* Returns false, and leaves the decoder unchanged, unless a complete short header is next. */
static inline bool read_short_header(struct ctf_packet_buffer *buffer,
				     const struct ctf_short_header *header, uint64_t *id)
{
	struct ctf_decoder *decoder = &buffer->decoder;
	uint64_t id_at, time_at, end;

	if (!header->id)
		return false;
	id_at = ctf_align(decoder->position, header->align);
	time_at = ctf_align(id_at + header->id->bits, header->timestamp_align);
	end = time_at + header->timestamp->bits;
	if (end > decoder->end)
		return false;
	*id = ctf_peek(decoder->data, id_at, header->id);
	if (*id > header->id_max)
		return false;
	decoder->slots[header->id->slot] = *id;
	buffer->roles.values[CTF_ROLE_TIMESTAMP] = ctf_advance_clock(
		buffer->roles.values[CTF_ROLE_TIMESTAMP],
		ctf_peek(decoder->data, time_at, header->timestamp), header->timestamp->bits);
	decoder->position = end;
	return true;
}

static __attribute__((noinline)) uint64_t read_header(struct ctf_packet_buffer *buffer,
						      const struct ctf_stream_class *sc)
{
	/* A stream class with a single event class needs no ID in the header. */
	buffer->roles.values[CTF_ROLE_EVENT_CLASS_ID] =
		sc->event_class_count ? sc->event_classes->id : 0;
	if (sc->event_header)
		ctf_skip(&buffer->decoder, sc->event_header);
	return buffer->roles.values[CTF_ROLE_EVENT_CLASS_ID];
}

/*
 * Decodes one event record, and returns the clock value after its header. A later field may advance
 * the clock, but that does not change this event record's timestamp.
 */
static inline uint64_t decode(struct ctf_event *event, const struct ctf_stream_class *sc)
{
	struct ctf_packet_buffer *buffer = &event->buffer;
	uint64_t id, cycles;

	buffer->decoder.empty_elements = 0;
	if (!read_short_header(buffer, &sc->short_header, &id))
		id = read_header(buffer, sc);
	cycles = buffer->roles.values[CTF_ROLE_TIMESTAMP];
	event->class = id < sc->event_class_count && sc->event_classes[id].id == id ?
			       &sc->event_classes[id] :
			       ctf_find_event_class(sc, id);
	if (event->class)
		ctf_run_program(&buffer->decoder, &event->class->program, buffer->step_starts);
	else if (!buffer->decoder.error)
		buffer->decoder.error = "the metadata lacks this kind of event";
	return cycles;
}

/*
 * Handles a failure to decode the event record at `start`. If it only ran past the buffer, this
 * reads on from there, with a larger buffer if needed. Otherwise it abandons the packet.
 */
static __attribute__((noinline)) bool refill_buffer(struct ctf_cursor *cursor, uint64_t start)
{
	struct ctf_packet_buffer *buffer = &cursor->event.buffer;
	struct ctf_decoder *decoder = &buffer->decoder;
	uint64_t shift = start / 8 / BUFFER_ALIGN * BUFFER_ALIGN,
		 buffered = (decoder->end + 7) / 8 - shift;

	if (decoder->error != ctf_error_past_end || decoder->end == content_left(cursor))
		return abandon_packet(cursor, start, decoder->error ?: "an event takes no room");
	if (buffered > CTF_EVENT_MAX)
		return abandon_packet(cursor, start, "an event is over the limit of 64 MiB");
	ctf_packet_buffer_load(
		buffer, cursor->packet.file, buffer->offset + shift,
		MIN(MAX(cursor->read_size, 2 * buffered), (content_left(cursor) + 7) / 8 - shift));
	decoder->position = start - 8 * shift;
	decoder->end = MIN(decoder->end, content_left(cursor));
	return !decoder->error || abandon_packet(cursor, decoder->position, decoder->error);
}

static bool was_read_from_copy(const struct ctf_cursor *cursor)
{
	return cursor->packet.content_size - content_left(cursor) +
		       cursor->event.buffer.decoder.position <=
	       cursor->packet.skip_until;
}

bool ctf_cursor_next(struct ctf_cursor *cursor)
{
	const struct ctf_stream_class *sc = cursor->stream_class;
	const struct ctf_reading *reading = cursor->reading;
	struct ctf_event *event = &cursor->event;
	struct ctf_decoder *decoder = &event->buffer.decoder;
	uint64_t *clock = &event->buffer.roles.values[CTF_ROLE_TIMESTAMP];

	if (!sc)
		return false;
	while (decoder->position < decoder->end || decoder->position < content_left(cursor)) {
		uint64_t start = decoder->position, clock_before = *clock;
		uint64_t cycles = decode(event, sc);
		if (__builtin_expect(decoder->error || decoder->position == start, 0)) {
			*clock = clock_before;
			if (!refill_buffer(cursor, start))
				return false;
			continue;
		}
		if ((reading->wanted && !reading->wanted[event->class->index]) ||
		    (cursor->packet.skip_until && was_read_from_copy(cursor)))
			continue;
		event->time = sc->clock_class ? ctf_clock_ns(sc->clock_class, cycles) : CTF_NO_TIME;
		if (!sc->clock_class ||
		    (event->time >= reading->begin && event->time <= reading->end))
			return true;
	}
	cursor->stream_class = NULL;
	return false;
}

void ctf_cursor_free(struct ctf_cursor *cursor)
{
	ctf_packet_buffer_free(&cursor->event.buffer);
	free(cursor->event.packet_context.data);
	free(cursor->event.packet_context.step_starts);
}
