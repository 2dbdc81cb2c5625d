/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reads each packet's header. It decodes events only in the first, the last, and before a gap. */

#include "config.h"

#include "analysis/system/gaps.h"

#include <sys/param.h>

#define READ_SIZE (128 << 10)

/* Appends a gap, and merges it with those that it touches. */
static void add(struct gaps *gaps, int64_t from, int64_t to, struct arena *arena)
{
	if (from >= to)
		return;
	for (; gaps->count && from <= gaps->each[gaps->count - 1].to; gaps->count--) {
		from = MIN(from, gaps->each[gaps->count - 1].from);
		to = MAX(to, gaps->each[gaps->count - 1].to);
	}
	*arena_push(arena, gaps->each, gaps->count) = (struct gap){ from, to };
}

static int64_t first_event_time(struct ctf_cursor *cursor, const struct ctf_packet *packet)
{
	ctf_cursor_set_packet(cursor, packet);
	return ctf_cursor_next(cursor) ? cursor->event.time : CTF_NO_TIME;
}

struct last_events {
	int64_t before_last, last;
};

/* Returns the times of the packet's last two events. `otherwise` replaces any that it lacks. */
static struct last_events last_events_of(struct ctf_cursor *cursor, const struct ctf_packet *packet,
					 int64_t otherwise)
{
	struct last_events tail = { otherwise, otherwise };

	for (ctf_cursor_set_packet(cursor, packet); ctf_cursor_next(cursor);)
		tail = (struct last_events){ tail.last, cursor->event.time };
	return tail;
}

/* Returns false if the packet's context lacks its begin or end time. */
static bool packet_span(const struct ctf_packet_iter *iter, const struct ctf_packet *packet,
			struct gap *span)
{
	const struct ctf_roles *roles = &iter->last;
	const struct ctf_stream_class *class =
		ctf_find_stream_class(packet->file->trace_class, packet->file->stream_class_id);

	if (!class || !class->clock_class || roles->bits[CTF_ROLE_TIMESTAMP] != 64 ||
	    !roles->bits[CTF_ROLE_END_TIMESTAMP])
		return false;
	span->from = ctf_clock_ns(class->clock_class, roles->values[CTF_ROLE_TIMESTAMP]);
	span->to = MAX(span->from,
		       ctf_clock_ns(class->clock_class, roles->values[CTF_ROLE_END_TIMESTAMP]));
	return true;
}

static bool is_in_range(const struct ctf_reading *range, const struct trace_clock *clocks,
			const struct ctf_trace_class *trace_class, struct gap span)
{
	return trace_clocks_align(clocks, trace_class, span.to) >= range->begin &&
	       trace_clocks_align(clocks, trace_class, span.from) <= range->end;
}

/*
 * LTTng discards events while it has no free sub-buffer. So the packet that counts them either was
 * full at that time, or is the first after the loss: the gap may be at its end or before its start.
 * A small event can still fit where a larger one did not, so the gap also includes a full packet's
 * last event.
 */
void gaps_find(struct gaps *gaps, const struct ctf_reading *range, const struct trace_clock *clocks,
	       const struct ctf_stream *stream, struct arena *arena)
{
	struct ctf_reading reading = CTF_READ_ALL(range->trace);
	struct ctf_packet_iter iter = { .reading = &reading, .stream = stream };
	struct ctf_cursor cursor = { .reading = &reading, .read_size = READ_SIZE };
	struct ctf_packet packet, last_filled = { 0 };
	int64_t end = INT64_MIN;
	uint64_t discarded = 0;
	bool is_cut = false;

	gaps->first_event = CTF_NO_TIME;
	while (ctf_packet_iter_next(&iter, &packet)) {
		uint64_t events = atomic_exchange(&reading.lost_events, 0);
		uint64_t packets = atomic_exchange(&reading.lost_packets, 0);
		struct gap span;
		bool is_timed = packet_span(&iter, &packet, &span);
		/*
		 * A packet that is closed late counts too many, so a fall in the count is a loss
		 * too.
		 */
		bool has_dropped =
			events || iter.last.values[CTF_ROLE_EVENTS_DISCARDED] < discarded;

		discarded = iter.last.values[CTF_ROLE_EVENTS_DISCARDED];
		if (!is_timed ||
		    is_in_range(range, clocks, packet.file->trace_class,
				(struct gap){ end == INT64_MIN ? span.from : end, span.to })) {
			gaps->lost_events += events;
			gaps->lost_packets += packets;
		}
		if (!is_timed)
			continue;
		if (packet.content_size > iter.buffer.decoder.position)
			last_filled = packet;
		if (gaps->first_event == CTF_NO_TIME)
			gaps->first_event = first_event_time(&cursor, &packet);
		gaps->has_losses |= has_dropped || packets;
		if (has_dropped || packets || is_cut || end == INT64_MIN)
			add(gaps, end, span.from, arena);
		if (has_dropped)
			add(gaps, last_events_of(&cursor, &packet, span.from).before_last, span.to,
			    arena);
		is_cut = packet.is_truncated;
		end = is_cut ? last_events_of(&cursor, &packet, span.from).last : span.to;
	}
	gaps->last_event = last_filled.file ?
				   last_events_of(&cursor, &last_filled, CTF_NO_TIME).last :
				   CTF_NO_TIME;
	if (end != INT64_MIN)
		add(gaps, MAX(end, gaps->last_event), INT64_MAX, arena);
	ctf_cursor_free(&cursor);
	ctf_packet_buffer_free(&iter.buffer);
}

/* Returns the number of gaps that have ended by `time`. */
static size_t count_before(const struct gaps *gaps, int64_t time)
{
	size_t low = 0, high = gaps->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (gaps->each[middle].to <= time)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

int64_t gaps_complete_until(const struct gaps *gaps, int64_t begin, int64_t end)
{
	size_t next = count_before(gaps, begin);

	return next < gaps->count ? MIN(end, MAX(gaps->each[next].from, begin)) : end;
}

int64_t gaps_complete_since(const struct gaps *gaps, int64_t begin, int64_t end)
{
	size_t over = count_before(gaps, end);

	if (over < gaps->count && gaps->each[over].from < end)
		return end;
	return over ? MAX(begin, gaps->each[over - 1].to) : begin;
}
