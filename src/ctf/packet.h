/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Walks a stream's packets by their headers. No index file is needed, so none can be wrong. */

#ifndef CTF_PACKET_H
#define CTF_PACKET_H

#include "ctf/packet_buffer.h"

/* What one stream lacks, somewhere within this time. */
struct ctf_loss {
	const struct ctf_layout *layout;
	int64_t begin, end;
	uint64_t events, packets;
};

/* One pass over a trace: what is wanted of it, and what it found on the way. */
struct ctf_reading {
	struct ctf_trace *trace;
	/* Both count. An event with no time is always within. */
	int64_t begin, end;
	/* By class index. NULL for all. */
	const bool *wanted;
	unsigned int threads;
	/* If not NULL, is told of each loss, from any thread. */
	void (*take_loss)(void *arg, const struct ctf_loss *loss);
	void *loss_arg;

	/* What the tracer says that it dropped within that time. */
	_Atomic uint64_t lost_events, lost_packets;
	/* Of the trace's `bytes`. */
	_Atomic uint64_t bytes_done;
};

#define CTF_WHOLE(trace_)                                                             \
	{                                                                             \
		.trace = (trace_), .begin = INT64_MIN, .end = INT64_MAX, .threads = 1 \
	}

static inline bool ctf_reading_is_ranged(const struct ctf_reading *reading)
{
	return reading->begin > INT64_MIN || reading->end < INT64_MAX;
}

/* After a team's pass, gives each member the losses and the warnings of all. */
void ctf_pool_losses(struct ctf_reading *reading);

struct ctf_packet {
	struct ctf_file *file;
	/* In bytes; in bits. The latter ends early if the file does. */
	uint64_t offset, content;
	/* A copy that was cut has given the events that end by this bit. */
	uint64_t skip;
	bool cut;
	/* It gives the clock's whole value, so it can be decoded without the packet before it. */
	bool stands_alone;
};

/* Set the first two. */
struct ctf_walker {
	struct ctf_reading *reading;
	const struct ctf_stream *stream;
	struct ctf_window window;
	size_t file;
	uint64_t offset;
	/* Of the latest packet, if `started`. */
	bool started;
	struct ctf_roles last;
	/* The highest count of lost events so far. That of a packet can lag behind. */
	uint64_t most_discarded;
	/* Where it was cut, or 0. */
	uint64_t cut_at;
};

/* Passes over packets that are outside the reading's time, or are copies. */
bool ctf_walker_next(struct ctf_walker *walker, struct ctf_packet *packet);

/* Fills in what a file's first packet tells. Returns false, after a warning, if it has none. */
bool ctf_identify(struct ctf_trace *trace, struct ctf_file *file);

#endif /* CTF_PACKET_H */
