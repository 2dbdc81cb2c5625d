/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Packet sizes, losses, and the ends of files. */

#include "config.h"

#include "ctf/packet.h"

#include <stdlib.h>
#include <sys/param.h>

#define CUT "the file is cut short, or still being written"

static void warn_of_head(struct ctf_trace *trace, struct ctf_file *file, uint64_t offset,
			 const char *error)
{
	if (error == ctf_too_short)
		ctf_warn_of_damage(trace, file, file->size, CUT, CTF_CUT);
	else
		ctf_warn_of_damage(trace, file, offset, error,
				   offset ? CTF_BAD_PACKET : CTF_BAD_FILE);
}

bool ctf_identify(struct ctf_trace *trace, struct ctf_file *file)
{
	struct ctf_window window = { 0 };
	const struct ctf_stream_class *stream = ctf_window_head(&window, file, 0, CTF_HEAD_SIZE);

	if (stream) {
		file->stream_class = stream->id;
		file->has_stream = window.roles.bits[CTF_STREAM] && window.roles.bits[CTF_CLOCK];
		file->stream = window.roles.values[CTF_STREAM];
		file->begin = window.roles.values[CTF_CLOCK];
	} else {
		warn_of_head(trace, file, 0, window.bits.error);
	}
	ctf_window_free(&window);
	return stream;
}

/* Returns the packet's size in bytes, or 0. Either size stands in for the other, and the file for
 * both. */
static uint64_t measure(struct ctf_walker *walker, struct ctf_packet *packet)
{
	const struct ctf_roles *roles = &walker->window.roles;
	uint64_t left = packet->file->size - packet->offset;
	uint64_t size =
		roles->bits[CTF_PACKET_SIZE]  ? roles->values[CTF_PACKET_SIZE] :
		roles->bits[CTF_CONTENT_SIZE] ? ctf_align(roles->values[CTF_CONTENT_SIZE], 8) :
						8 * left;

	packet->content = roles->bits[CTF_CONTENT_SIZE] ? roles->values[CTF_CONTENT_SIZE] : size;
	if (!size || size % 8 || packet->content > size ||
	    packet->content < walker->window.bits.position) {
		walker->window.bits.error = "the packet's sizes are impossible";
		return 0;
	}
	if (size / 8 > left)
		warn_of_head(walker->reading->trace, packet->file, packet->offset, ctf_too_short);
	packet->cut = packet->content > 8 * left;
	packet->content = MIN(packet->content, 8 * left);
	return MIN(size / 8, left);
}

/* Two snapshots of one session have packets in common. */
static bool is_copy(const struct ctf_walker *walker)
{
	const struct ctf_roles *now = &walker->window.roles, *last = &walker->last;

	if (!walker->file || !walker->started)
		return false;
	if (now->bits[CTF_PACKET_NUMBER])
		return now->values[CTF_PACKET_NUMBER] <= last->values[CTF_PACKET_NUMBER] &&
		       now->values[CTF_CLOCK] <= last->values[CTF_CLOCK];
	return now->values[CTF_CLOCK] < last->values[CTF_CLOCK] ||
	       !memcmp(now->values, last->values, sizeof(now->values));
}

static uint64_t rise(const struct ctf_walker *walker, enum ctf_role role)
{
	const struct ctf_roles *now = &walker->window.roles;
	uint64_t mask = now->bits[role] ? ctf_mask(now->bits[role]) : 0;
	uint64_t difference = (now->values[role] - walker->last.values[role]) & mask;

	/* One of 64 bits does not wrap, so it has started anew. */
	return difference > INT64_MAX ? 0 : difference;
}

/* A stream that starts in mid-session, as a snapshot does, counts losses from before its time. */
static void count_losses(struct ctf_walker *walker, const struct ctf_stream_class *stream,
			 uint64_t begin, uint64_t end)
{
	const struct ctf_roles *now = &walker->window.roles;
	struct ctf_reading *reading = walker->reading;
	uint64_t numbers = rise(walker, CTF_PACKET_NUMBER);
	struct ctf_loss loss = { stream->layout,
				 .packets = walker->started && numbers ? numbers - 1 : 0 };

	if (walker->started || !now->bits[CTF_PACKET_NUMBER] || !now->values[CTF_PACKET_NUMBER])
		loss.events = now->bits[CTF_DISCARDED] < 64 ?
				      rise(walker, CTF_DISCARDED) :
				      MAX(now->values[CTF_DISCARDED], walker->most_discarded) -
					      walker->most_discarded;
	if (!loss.events && !loss.packets)
		return;
	reading->lost_events += loss.events;
	reading->lost_packets += loss.packets;
	if (!reading->take_loss || !stream->clock)
		return;
	loss.begin = ctf_clock_ns(stream->clock, begin);
	loss.end = ctf_clock_ns(stream->clock, MAX(begin, end));
	reading->take_loss(reading->loss_arg, &loss);
}

/* Older LTTng and barectf can put an event outside its packet's times. */
static bool keeps_its_times(const struct ctf_layout *layout)
{
	const char *tracer = ctf_setting(layout, "tracer_name") ?: "";
	long major = strtol(ctf_setting(layout, "tracer_major") ?: "0", NULL, 10);
	long minor = strtol(ctf_setting(layout, "tracer_minor") ?: "0", NULL, 10);

	if (!strncmp(tracer, "lttng-", strlen("lttng-")))
		return major > 2 || (major == 2 && minor > 11);
	return strcmp(tracer, "barectf") != 0;
}

static bool overlaps(const struct ctf_reading *reading, const struct ctf_stream_class *stream,
		     uint64_t begin, uint64_t end)
{
	/* A packet that was never closed has no end. */
	return !stream->clock ||
	       ((end < begin || ctf_clock_ns(stream->clock, end) >= reading->begin) &&
		ctf_clock_ns(stream->clock, begin) <= reading->end);
}

/* Returns whether its events are wanted. */
static bool take(struct ctf_walker *walker, const struct ctf_stream_class *stream,
		 struct ctf_packet *packet)
{
	const struct ctf_roles *now = &walker->window.roles;
	uint64_t begin = now->values[CTF_CLOCK], end = now->values[CTF_END_CLOCK];
	uint64_t since = walker->started ? MIN(begin, walker->last.values[CTF_END_CLOCK]) : begin;
	bool timed = now->bits[CTF_CLOCK] == 64 && now->bits[CTF_END_CLOCK];

	if (is_copy(walker)) {
		if (!walker->cut_at ||
		    memcmp(now->values, walker->last.values, sizeof(now->values)) != 0)
			return false;
		packet->skip = walker->cut_at;
	}
	walker->cut_at = packet->cut ? MAX(packet->content, packet->skip) : 0;
	if (!timed || overlaps(walker->reading, stream, since, end))
		count_losses(walker, stream, timed ? since : begin, end);
	walker->last = *now;
	if (now->bits[CTF_DISCARDED] == 64)
		walker->most_discarded = MAX(walker->most_discarded, now->values[CTF_DISCARDED]);
	walker->started = true;
	packet->stands_alone = !stream->clock || now->bits[CTF_CLOCK] == 64;
	return !timed || overlaps(walker->reading, stream, begin, end) ||
	       !keeps_its_times(stream->layout);
}

bool ctf_walker_next(struct ctf_walker *walker, struct ctf_packet *packet)
{
	struct ctf_reading *reading = walker->reading;

	while (walker->file < walker->stream->file_count) {
		struct ctf_file *file = &walker->stream->files[walker->file];
		const struct ctf_stream_class *stream;
		uint64_t size;

		if (walker->offset == file->size) {
			walker->file++;
			walker->offset = 0;
			continue;
		}
		*packet = (struct ctf_packet){ .file = file, .offset = walker->offset };
		stream = ctf_window_head(&walker->window, file, walker->offset, CTF_HEAD_SIZE);
		size = stream ? measure(walker, packet) : 0;
		if (!size)
			warn_of_head(reading->trace, file, walker->offset,
				     walker->window.bits.error);
		walker->offset = size ? walker->offset + size : file->size;
		reading->bytes_done += walker->offset - packet->offset;
		if (size && take(walker, stream, packet))
			return true;
	}
	return false;
}
