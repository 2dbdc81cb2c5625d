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
	struct ctf_packet_buffer buffer = { 0 };
	const struct ctf_stream_class *sc =
		ctf_packet_buffer_begin(&buffer, file, 0, CTF_PACKET_PREFIX_SIZE);

	if (sc) {
		file->stream_class_id = sc->id;
		file->has_stream_id = buffer.roles.bits[CTF_ROLE_STREAM_ID] &&
				      buffer.roles.bits[CTF_ROLE_TIMESTAMP];
		file->stream_id = buffer.roles.values[CTF_ROLE_STREAM_ID];
		file->begin_cycles = buffer.roles.values[CTF_ROLE_TIMESTAMP];
	} else {
		warn_bad_packet(trace, file, 0, buffer.decoder.error);
	}
	ctf_packet_buffer_free(&buffer);
	return sc;
}

/*
 * Returns the packet's size in bytes, or 0 if it is invalid. If the context has only one of the
 * total and content sizes, it serves as both. With neither, the packet is the rest of the file.
 */
static uint64_t packet_size(struct ctf_packet_iter *iter, struct ctf_packet *packet)
{
	const struct ctf_roles *roles = &iter->buffer.roles;
	uint64_t left = packet->file->size - packet->offset;
	uint64_t size = roles->bits[CTF_ROLE_PACKET_SIZE] ?
				roles->values[CTF_ROLE_PACKET_SIZE] :
			roles->bits[CTF_ROLE_CONTENT_SIZE] ?
				ctf_align(roles->values[CTF_ROLE_CONTENT_SIZE], 8) :
				8 * left;

	packet->content_size =
		roles->bits[CTF_ROLE_CONTENT_SIZE] ? roles->values[CTF_ROLE_CONTENT_SIZE] : size;
	if (!size || size % 8 || packet->content_size > size ||
	    packet->content_size < iter->buffer.decoder.position) {
		iter->buffer.decoder.error = "the packet's sizes are impossible";
		return 0;
	}
	if (size / 8 > left)
		warn_bad_packet(iter->reading->trace, packet->file, packet->offset,
				ctf_error_past_end);
	packet->is_truncated = packet->content_size > 8 * left;
	packet->content_size = MIN(packet->content_size, 8 * left);
	return MIN(size / 8, left);
}

/* Two snapshots of one session have packets in common. */
static bool is_duplicate(const struct ctf_packet_iter *iter)
{
	const struct ctf_roles *current = &iter->buffer.roles, *last = &iter->last;

	if (!iter->file_index || !iter->started)
		return false;
	if (current->bits[CTF_ROLE_PACKET_SEQ_NUM])
		return current->values[CTF_ROLE_PACKET_SEQ_NUM] <=
			       last->values[CTF_ROLE_PACKET_SEQ_NUM] &&
		       current->values[CTF_ROLE_TIMESTAMP] <= last->values[CTF_ROLE_TIMESTAMP];
	return current->values[CTF_ROLE_TIMESTAMP] < last->values[CTF_ROLE_TIMESTAMP] ||
	       !memcmp(current->values, last->values, sizeof(current->values));
}

/* Returns how much a counter in the packet context has grown since the previous packet. */
static uint64_t counter_delta(const struct ctf_packet_iter *iter, enum ctf_role role)
{
	const struct ctf_roles *current = &iter->buffer.roles;
	uint64_t mask = current->bits[role] ? ctf_mask(current->bits[role]) : 0;
	uint64_t difference = (current->values[role] - iter->last.values[role]) & mask;

	/* A 64-bit counter never wraps, so a decrease means that it was reset. */
	return difference > INT64_MAX ? 0 : difference;
}

/*
 * A data stream that starts in mid-session, as in a snapshot, has a first counter that includes
 * earlier losses. Those are not counted.
 */
static void count_losses(struct ctf_packet_iter *iter, const struct ctf_stream_class *sc,
			 uint64_t begin, uint64_t end)
{
	const struct ctf_roles *current = &iter->buffer.roles;
	struct ctf_reading *reading = iter->reading;
	uint64_t seq_delta = counter_delta(iter, CTF_ROLE_PACKET_SEQ_NUM);
	struct ctf_loss loss = { sc->trace_class,
				 .packets = iter->started && seq_delta ? seq_delta - 1 : 0 };

	if (iter->started || !current->bits[CTF_ROLE_PACKET_SEQ_NUM] ||
	    !current->values[CTF_ROLE_PACKET_SEQ_NUM])
		loss.events = current->bits[CTF_ROLE_EVENTS_DISCARDED] < 64 ?
				      counter_delta(iter, CTF_ROLE_EVENTS_DISCARDED) :
				      MAX(current->values[CTF_ROLE_EVENTS_DISCARDED],
					  iter->max_discarded) -
					      iter->max_discarded;
	if (!loss.events && !loss.packets)
		return;
	reading->lost_events += loss.events;
	reading->lost_packets += loss.packets;
	if (!reading->on_loss || !sc->clock_class)
		return;
	loss.begin = ctf_clock_ns(sc->clock_class, begin);
	loss.end = ctf_clock_ns(sc->clock_class, MAX(begin, end));
	reading->on_loss(reading->loss_arg, &loss);
}

/* LTTng before 2.12, and barectf, can write an event record outside its packet's timestamps. */
static bool has_reliable_bounds(const struct ctf_trace_class *tc)
{
	const char *tracer = ctf_env_get(tc, "tracer_name") ?: "";
	long major = strtol(ctf_env_get(tc, "tracer_major") ?: "0", NULL, 10);
	long minor = strtol(ctf_env_get(tc, "tracer_minor") ?: "0", NULL, 10);

	if (!strncmp(tracer, "lttng-", strlen("lttng-")))
		return major > 2 || (major == 2 && minor > 11);
	return strcmp(tracer, "barectf") != 0;
}

static bool overlaps(const struct ctf_reading *reading, const struct ctf_stream_class *sc,
		     uint64_t begin, uint64_t end)
{
	/* A packet that was never closed has no end timestamp. */
	return !sc->clock_class ||
	       ((end < begin || ctf_clock_ns(sc->clock_class, end) >= reading->begin) &&
		ctf_clock_ns(sc->clock_class, begin) <= reading->end);
}

/*
 * Updates the iterator and the losses for a packet. Returns whether the packet should be decoded.
 */
static bool accept_packet(struct ctf_packet_iter *iter, const struct ctf_stream_class *sc,
			  struct ctf_packet *packet)
{
	const struct ctf_roles *current = &iter->buffer.roles;
	uint64_t begin = current->values[CTF_ROLE_TIMESTAMP],
		 end = current->values[CTF_ROLE_END_TIMESTAMP];
	uint64_t since =
		iter->started ? MIN(begin, iter->last.values[CTF_ROLE_END_TIMESTAMP]) : begin;
	bool has_bounds =
		current->bits[CTF_ROLE_TIMESTAMP] == 64 && current->bits[CTF_ROLE_END_TIMESTAMP];

	if (is_duplicate(iter)) {
		if (!iter->truncated_at ||
		    memcmp(current->values, iter->last.values, sizeof(current->values)) != 0)
			return false;
		packet->skip_until = iter->truncated_at;
	}
	iter->truncated_at =
		packet->is_truncated ? MAX(packet->content_size, packet->skip_until) : 0;
	if (!has_bounds || overlaps(iter->reading, sc, since, end))
		count_losses(iter, sc, has_bounds ? since : begin, end);
	iter->last = *current;
	if (current->bits[CTF_ROLE_EVENTS_DISCARDED] == 64)
		iter->max_discarded =
			MAX(iter->max_discarded, current->values[CTF_ROLE_EVENTS_DISCARDED]);
	iter->started = true;
	packet->is_independent = !sc->clock_class || current->bits[CTF_ROLE_TIMESTAMP] == 64;
	return !has_bounds || overlaps(iter->reading, sc, begin, end) ||
	       !has_reliable_bounds(sc->trace_class);
}

bool ctf_packet_iter_next(struct ctf_packet_iter *iter, struct ctf_packet *packet)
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
		sc = ctf_packet_buffer_begin(&iter->buffer, file, iter->offset,
					     CTF_PACKET_PREFIX_SIZE);
		size = sc ? packet_size(iter, packet) : 0;
		if (!size)
			warn_bad_packet(reading->trace, file, iter->offset,
					iter->buffer.decoder.error);
		iter->offset = size ? iter->offset + size : file->size;
		reading->bytes_done += iter->offset - packet->offset;
		if (size && accept_packet(iter, sc, packet))
			return true;
	}
	return false;
}
