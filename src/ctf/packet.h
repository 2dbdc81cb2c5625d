/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Walks a stream's packets by their headers. No index file is needed, so none can be wrong. */

#ifndef CTF_PACKET_H
#define CTF_PACKET_H

#include "ctf/packet_buffer.h"
#include "ctf/reading.h"

struct ctf_packet {
	struct ctf_file *file;
	/* In bytes; in bits. The latter ends early if the file does. */
	uint64_t offset, content;
	/* A copy that was cut has given the events that end by this bit. */
	uint64_t skip_until;
	bool cut;
	/* It gives the clock's whole value, so it can be decoded without the packet before it. */
	bool is_independent;
};

/* Set the first two. */
struct ctf_walker {
	struct ctf_reading *reading;
	const struct ctf_stream *stream;
	struct ctf_window window;
	size_t file_index;
	uint64_t offset;
	/* Of the latest packet, if `started`. */
	bool started;
	struct ctf_roles last;
	/* The highest count of lost events so far. That of a packet can lag behind. */
	uint64_t max_discarded;
	/* Where it was cut, or 0. */
	uint64_t truncated_at;
};

/* Passes over packets that are outside the reading's time, or are copies. */
bool ctf_walker_next(struct ctf_walker *iter, struct ctf_packet *packet);

/* Fills in what a file's first packet tells. Returns false, after a warning, if it has none. */
bool ctf_identify_file(struct ctf_trace *trace, struct ctf_file *file);

#endif /* CTF_PACKET_H */
