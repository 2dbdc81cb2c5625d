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
	return cursor->packet.content - 8 * (cursor->event.window.offset - cursor->packet.offset);
}

static bool abandon_packet(struct ctf_cursor *cursor, uint64_t position, const char *cause)
{
	/* The packet iterator has already warned of a truncated packet. */
	if (cause != ctf_error_past_end || !cursor->packet.cut)
		ctf_warn_damage(cursor->reading->trace, cursor->packet.file,
				cursor->event.window.offset + position / 8,
				cause == ctf_error_past_end ?
					"an event runs past the end of its packet" :
					cause,
				CTF_BAD_EVENT);
	cursor->stream_class = NULL;
	return false;
}

void ctf_cursor_enter(struct ctf_cursor *cursor, const struct ctf_packet *packet)
{
	struct ctf_event *event = &cursor->event;
	struct ctf_window *buffer = &event->window;
	size_t size, steps;

	cursor->packet = *packet;
	event->file = packet->file;
	cursor->stream_class = ctf_packet_buffer_begin(
		buffer, packet->file, packet->offset, MIN(cursor->stride, packet->content / 8 + 1));
	if (!cursor->stream_class || buffer->bits.position > packet->content) {
		abandon_packet(cursor, 0, buffer->bits.error ?: "the packet has changed");
		return;
	}
	buffer->bits.end = MIN(buffer->bits.end, packet->content);

	size = (buffer->bits.position + 7) / 8 + CTF_DECODER_PADDING;
	steps = cursor->stream_class->packet_program.step_count;
	event->head.end = buffer->bits.position;
	event->head.data = memcpy(memory_resize(event->head.data, size, 1), buffer->data, size);
	event->head.starts = memory_resize(event->head.starts, steps, sizeof(uint64_t));
	for (size_t i = 0; i < steps; i++)
		event->head.starts[i] = buffer->starts[i];
}

/* Returns false, and leaves the decoder unchanged, unless a complete short header is next. */
static inline bool read_short_header(struct ctf_window *buffer,
				     const struct ctf_short_header *header, uint64_t *id)
{
	struct ctf_bits *decoder = &buffer->bits;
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
	buffer->roles.values[CTF_CLOCK] = ctf_advance_clock(
		buffer->roles.values[CTF_CLOCK],
		ctf_peek(decoder->data, time_at, header->timestamp), header->timestamp->bits);
	decoder->position = end;
	return true;
}

static __attribute__((noinline)) uint64_t read_header(struct ctf_window *buffer,
						      const struct ctf_stream_class *sc)
{
	/* A stream class with a single event class needs no ID in the header. */
	buffer->roles.values[CTF_EVENT_CLASS] = sc->event_class_count ? sc->event_classes->id : 0;
	if (sc->event_header)
		ctf_skip(&buffer->bits, sc->event_header);
	return buffer->roles.values[CTF_EVENT_CLASS];
}

/*
 * Decodes one event record, and returns the clock value after its header. A later field may advance
 * the clock, but that does not change this event record's timestamp.
 */
static inline uint64_t decode(struct ctf_event *event, const struct ctf_stream_class *sc)
{
	struct ctf_window *buffer = &event->window;
	uint64_t id, cycles;

	buffer->bits.empty_elements = 0;
	if (!read_short_header(buffer, &sc->short_header, &id))
		id = read_header(buffer, sc);
	cycles = buffer->roles.values[CTF_CLOCK];
	event->class = id < sc->event_class_count && sc->event_classes[id].id == id ?
			       &sc->event_classes[id] :
			       ctf_find_event_class(sc, id);
	if (event->class)
		ctf_run_program(&buffer->bits, &event->class->program, buffer->starts);
	else if (!buffer->bits.error)
		buffer->bits.error = "the metadata lacks this kind of event";
	return cycles;
}

/*
 * Handles a failure to decode the event record at `start`. If it only ran past the buffer, this
 * reads on from there, with a larger buffer if needed. Otherwise it abandons the packet.
 */
static __attribute__((noinline)) bool refill_buffer(struct ctf_cursor *cursor, uint64_t start)
{
	struct ctf_window *buffer = &cursor->event.window;
	struct ctf_bits *decoder = &buffer->bits;
	uint64_t shift = start / 8 / BUFFER_ALIGN * BUFFER_ALIGN,
		 buffered = (decoder->end + 7) / 8 - shift;

	if (decoder->error != ctf_error_past_end || decoder->end == content_left(cursor))
		return abandon_packet(cursor, start, decoder->error ?: "an event takes no room");
	if (buffered > CTF_EVENT_MAX)
		return abandon_packet(cursor, start, "an event is over the limit of 64 MiB");
	ctf_packet_buffer_load(
		buffer, cursor->packet.file, buffer->offset + shift,
		MIN(MAX(cursor->stride, 2 * buffered), (content_left(cursor) + 7) / 8 - shift));
	decoder->position = start - 8 * shift;
	decoder->end = MIN(decoder->end, content_left(cursor));
	return !decoder->error || abandon_packet(cursor, decoder->position, decoder->error);
}

static bool was_read_from_copy(const struct ctf_cursor *cursor)
{
	return cursor->packet.content - content_left(cursor) + cursor->event.window.bits.position <=
	       cursor->packet.skip_until;
}

bool ctf_cursor_next(struct ctf_cursor *cursor)
{
	const struct ctf_stream_class *sc = cursor->stream_class;
	const struct ctf_reading *reading = cursor->reading;
	struct ctf_event *event = &cursor->event;
	struct ctf_bits *decoder = &event->window.bits;
	uint64_t *clock = &event->window.roles.values[CTF_CLOCK];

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
		event->time = sc->clock ? ctf_clock_ns(sc->clock, cycles) : CTF_NO_TIME;
		if (!sc->clock || (event->time >= reading->begin && event->time <= reading->end))
			return true;
	}
	cursor->stream_class = NULL;
	return false;
}

void ctf_cursor_free(struct ctf_cursor *cursor)
{
	ctf_window_free(&cursor->event.window);
	free(cursor->event.head.data);
	free(cursor->event.head.starts);
}
