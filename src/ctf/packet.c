/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Validates packet sizes, detects duplicate and truncated packets, and counts losses. */

#include "config.h"

#include "ctf/packet.h"

#include <stdlib.h>
#include <sys/param.h>

#define TRUNCATED_TEXT "the file is cut short, or still being written"

static void warn_bad_packet(struct ctf_trace *trace, struct ctf_file *file, uint64_t offset,
			    const char *error)
{
	if (error == ctf_error_past_end)
		ctf_warn_damage(trace, file, file->size, TRUNCATED_TEXT, CTF_TRUNCATED);
	else
		ctf_warn_damage(trace, file, offset, error, offset ? CTF_BAD_PACKET : CTF_BAD_FILE);
}

bool ctf_identify_file(struct ctf_trace *trace, struct ctf_file *file)
{
	struct ctf_window buffer = { 0 };
	const struct ctf_stream_class *sc =
		ctf_packet_buffer_begin(&buffer, file, 0, CTF_PACKET_PREFIX_SIZE);

	if (sc) {
		file->stream_class = sc->id;
		file->has_stream_id = buffer.roles.bits[CTF_STREAM] && buffer.roles.bits[CTF_CLOCK];
		file->stream_id = buffer.roles.values[CTF_STREAM];
		file->begin_cycles = buffer.roles.values[CTF_CLOCK];
	} else {
		warn_bad_packet(trace, file, 0, buffer.bits.error);
	}
	ctf_window_free(&buffer);
	return sc;
}

/*
 * Returns the packet's size in bytes, or 0 if it is invalid. If the context has only one of the
 * total and content sizes, it serves as both. With neither, the packet is the rest of the file.
 */
static uint64_t packet_size(struct ctf_walker *iter, struct ctf_packet *packet)
{
	const struct ctf_roles *roles = &iter->window.roles;
	uint64_t left = packet->file->size - packet->offset;
	uint64_t size =
		roles->bits[CTF_PACKET_SIZE]  ? roles->values[CTF_PACKET_SIZE] :
		roles->bits[CTF_CONTENT_SIZE] ? ctf_align(roles->values[CTF_CONTENT_SIZE], 8) :
						8 * left;

	packet->content = roles->bits[CTF_CONTENT_SIZE] ? roles->values[CTF_CONTENT_SIZE] : size;
	if (!size || size % 8 || packet->content > size ||
	    packet->content < iter->window.bits.position) {
		iter->window.bits.error = "the packet's sizes are impossible";
		return 0;
	}
	if (size / 8 > left)
		warn_bad_packet(iter->reading->trace, packet->file, packet->offset,
				ctf_error_past_end);
	packet->cut = packet->content > 8 * left;
	packet->content = MIN(packet->content, 8 * left);
	return MIN(size / 8, left);
}

/* Two snapshots of one session have packets in common. */
static bool is_duplicate(const struct ctf_walker *iter)
{
	const struct ctf_roles *current = &iter->window.roles, *last = &iter->last;

	if (!iter->file_index || !iter->started)
		return false;
	if (current->bits[CTF_PACKET_NUMBER])
		return current->values[CTF_PACKET_NUMBER] <= last->values[CTF_PACKET_NUMBER] &&
		       current->values[CTF_CLOCK] <= last->values[CTF_CLOCK];
	return current->values[CTF_CLOCK] < last->values[CTF_CLOCK] ||
	       !memcmp(current->values, last->values, sizeof(current->values));
}

/* Returns how much a counter in the packet context has grown since the previous packet. */
static uint64_t counter_delta(const struct ctf_walker *iter, enum ctf_role role)
{
	const struct ctf_roles *current = &iter->window.roles;
	uint64_t mask = current->bits[role] ? ctf_mask(current->bits[role]) : 0;
	uint64_t difference = (current->values[role] - iter->last.values[role]) & mask;

	/* A 64-bit counter never wraps, so a decrease means that it was reset. */
	return difference > INT64_MAX ? 0 : difference;
}

/*
 * A data stream that starts in mid-session, as in a snapshot, has a first counter that includes
 * earlier losses. Those are not counted.
 */
static void count_losses(struct ctf_walker *iter, const struct ctf_stream_class *sc, uint64_t begin,
			 uint64_t end)
{
	const struct ctf_roles *current = &iter->window.roles;
	struct ctf_reading *reading = iter->reading;
	uint64_t seq_delta = counter_delta(iter, CTF_PACKET_NUMBER);
	struct ctf_loss loss = { sc->layout,
				 .packets = iter->started && seq_delta ? seq_delta - 1 : 0 };

	if (iter->started || !current->bits[CTF_PACKET_NUMBER] ||
	    !current->values[CTF_PACKET_NUMBER])
		loss.events = current->bits[CTF_DISCARDED] < 64 ?
				      counter_delta(iter, CTF_DISCARDED) :
				      MAX(current->values[CTF_DISCARDED], iter->max_discarded) -
					      iter->max_discarded;
	if (!loss.events && !loss.packets)
		return;
	reading->lost_events += loss.events;
	reading->lost_packets += loss.packets;
	if (!reading->take_loss || !sc->clock)
		return;
	loss.begin = ctf_clock_ns(sc->clock, begin);
	loss.end = ctf_clock_ns(sc->clock, MAX(begin, end));
	reading->take_loss(reading->loss_arg, &loss);
}

/* LTTng before 2.12, and barectf, can write an event record outside its packet's timestamps. */
static bool has_reliable_bounds(const struct ctf_layout *tc)
{
	const char *tracer = ctf_setting(tc, "tracer_name") ?: "";
	long major = strtol(ctf_setting(tc, "tracer_major") ?: "0", NULL, 10);
	long minor = strtol(ctf_setting(tc, "tracer_minor") ?: "0", NULL, 10);

	if (!strncmp(tracer, "lttng-", strlen("lttng-")))
		return major > 2 || (major == 2 && minor > 11);
	return strcmp(tracer, "barectf") != 0;
}

static bool overlaps(const struct ctf_reading *reading, const struct ctf_stream_class *sc,
		     uint64_t begin, uint64_t end)
{
	/* A packet that was never closed has no end timestamp. */
	return !sc->clock || ((end < begin || ctf_clock_ns(sc->clock, end) >= reading->begin) &&
			      ctf_clock_ns(sc->clock, begin) <= reading->end);
}

/*
 * Updates the iterator and the losses for a packet. Returns whether the packet should be decoded.
 */
static bool accept_packet(struct ctf_walker *iter, const struct ctf_stream_class *sc,
			  struct ctf_packet *packet)
{
	const struct ctf_roles *current = &iter->window.roles;
	uint64_t begin = current->values[CTF_CLOCK], end = current->values[CTF_END_CLOCK];
	uint64_t since = iter->started ? MIN(begin, iter->last.values[CTF_END_CLOCK]) : begin;
	bool has_bounds = current->bits[CTF_CLOCK] == 64 && current->bits[CTF_END_CLOCK];

	if (is_duplicate(iter)) {
		if (!iter->truncated_at ||
		    memcmp(current->values, iter->last.values, sizeof(current->values)) != 0)
			return false;
		packet->skip_until = iter->truncated_at;
	}
	iter->truncated_at = packet->cut ? MAX(packet->content, packet->skip_until) : 0;
	if (!has_bounds || overlaps(iter->reading, sc, since, end))
		count_losses(iter, sc, has_bounds ? since : begin, end);
	iter->last = *current;
	if (current->bits[CTF_DISCARDED] == 64)
		iter->max_discarded = MAX(iter->max_discarded, current->values[CTF_DISCARDED]);
	iter->started = true;
	packet->is_independent = !sc->clock || current->bits[CTF_CLOCK] == 64;
	return !has_bounds || overlaps(iter->reading, sc, begin, end) ||
	       !has_reliable_bounds(sc->layout);
}

bool ctf_walker_next(struct ctf_walker *iter, struct ctf_packet *packet)
{
	struct ctf_reading *reading = iter->reading;

	while (iter->file_index < iter->stream->file_count) {
		struct ctf_file *file = &iter->stream->files[iter->file_index];
		const struct ctf_stream_class *sc;
		uint64_t size;

		if (iter->offset == file->size) {
			iter->file_index++;
			iter->offset = 0;
			continue;
		}
		*packet = (struct ctf_packet){ .file = file, .offset = iter->offset };
		sc = ctf_packet_buffer_begin(&iter->window, file, iter->offset,
					     CTF_PACKET_PREFIX_SIZE);
		size = sc ? packet_size(iter, packet) : 0;
		if (!size)
			warn_bad_packet(reading->trace, file, iter->offset,
					iter->window.bits.error);
		iter->offset = size ? iter->offset + size : file->size;
		reading->bytes_done += iter->offset - packet->offset;
		if (size && accept_packet(iter, sc, packet))
			return true;
	}
	return false;
}
