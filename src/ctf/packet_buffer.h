/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A stretch of one packet in memory, and what decoding it needs. */

#ifndef CTF_PACKET_BUFFER_H
#define CTF_PACKET_BUFFER_H

#include "ctf/decoder.h"
#include "ctf/trace.h"

/* Enough bytes for the header and context of every tracer's packets. */
#define CTF_PACKET_PREFIX_SIZE 256

/* Starts as all zeros. */
struct ctf_window {
	struct ctf_bits bits;
	struct ctf_roles roles;
	/* Where each step of the latest program started. */
	uint64_t *starts;

	/* In the file, of the first byte. */
	uint64_t offset;
	uint8_t *data;
	size_t capacity, slot_capacity, step_capacity;
	/* With thousands of streams, not each can keep its file open. */
	const struct ctf_file *open_file;
	int fd;
};

/* Sets bits.error if the file does not give `size` bytes. The position is left as it is. */
void ctf_packet_buffer_load(struct ctf_window *buffer, const struct ctf_file *file, uint64_t offset,
			    size_t size);

/*
 * Loads `size` bytes of the packet at `offset`, or more if it must, and decodes its header and
 * context. Returns NULL, with bits.error set, if that fails.
 */
const struct ctf_stream_class *ctf_packet_buffer_begin(struct ctf_window *buffer,
						       const struct ctf_file *file, uint64_t offset,
						       size_t size);

void ctf_window_free(struct ctf_window *buffer);

#endif /* CTF_PACKET_BUFFER_H */
