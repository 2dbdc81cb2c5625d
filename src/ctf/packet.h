/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Iterates over the packets of a data stream. It follows the sizes in the packet contexts and
 * ignores LTTng's index files, so a missing or stale index does no harm.
 */

#ifndef CTF_PACKET_H
#define CTF_PACKET_H

#include "ctf/packet_buffer.h"
#include "ctf/reading.h"

struct ctf_packet {
	struct ctf_file *file;
	/* In the file, in bytes. */
	uint64_t offset;
	/* The content size, in bits. For a truncated packet, the part that is in the file. */
	uint64_t content_size;
	/* Event records that end by this bit were already read from a truncated copy. */
	uint64_t skip_until;
	/* The file ends before the packet's content does. */
	bool is_truncated;
	/* Decoding needs no clock value from the previous packet. */
	bool is_independent;
};

/* Set `reading` and `stream`, and zero the rest. Free the buffer with ctf_packet_buffer_free(). */
struct ctf_packet_iter {
	struct ctf_reading *reading;
	const struct ctf_stream *stream;
	/* Holds the header and context of the current packet. */
	struct ctf_packet_buffer buffer;
	/* The file of the next packet, as an index into the data stream's `files`. */
	size_t file_index;
	/* The byte offset of the next packet in that file. */
	uint64_t offset;
	/* A packet has been seen, so `last` is valid. */
	bool started;
	/* The header and context fields of the latest packet that was not a duplicate. */
	struct ctf_roles last;
	/* The highest discarded event counter so far. A later packet's counter can be lower. */
	uint64_t max_discarded;
	/* The bit at which the latest packet was truncated, or 0 if it was complete. */
	uint64_t truncated_at;
};

/*
 * Returns false at the end of the data stream. Skips duplicate packets, and packets outside the
 * reading's time range. Adds the losses that it finds to the reading.
 */
bool ctf_packet_iter_next(struct ctf_packet_iter *iter, struct ctf_packet *packet);

/* Sets a file's IDs and beginning from its first packet. Warns and returns false if that fails. */
bool ctf_identify_file(struct ctf_trace *trace, struct ctf_file *file);

#endif /* CTF_PACKET_H */
