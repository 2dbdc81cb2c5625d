/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Buffers part of a packet in memory, together with the state of its decoder. */

#ifndef CTF_PACKET_BUFFER_H
#define CTF_PACKET_BUFFER_H

#include "ctf/decoder.h"
#include "ctf/trace.h"

/* The bytes to read first for a packet's header and context. It suffices for known tracers. */
#define CTF_PACKET_PREFIX_SIZE 256

/* Zero-initialise before use. */
struct ctf_packet_buffer {
	struct ctf_decoder decoder;
	struct ctf_roles roles;
	/* The bit position of each step of the program that ran last. */
	uint64_t *step_starts;

	/* The file offset of data[0]. */
	uint64_t offset;
	uint8_t *data;
	/* The allocated lengths of `data`, of the decoder's slots, and of the step positions. */
	size_t capacity, slot_capacity, step_capacity;
	/*
	 * The file that `fd` is open on, or NULL. With thousands of data streams, only some buffers
	 * may keep a descriptor between reads.
	 */
	const struct ctf_file *open_file;
	int fd;
};

/* Reads `size` bytes, or sets the decoder's error. The decoder's position does not change. */
void ctf_packet_buffer_load(struct ctf_packet_buffer *buffer, const struct ctf_file *file,
			    uint64_t offset, size_t size);

/*
 * Reads `size` bytes of the packet at `offset`, or more if needed, and decodes its header and
 * context. Returns its stream class, or NULL with the decoder's error set.
 */
const struct ctf_stream_class *ctf_packet_buffer_begin(struct ctf_packet_buffer *buffer,
						       const struct ctf_file *file, uint64_t offset,
						       size_t size);

void ctf_packet_buffer_free(struct ctf_packet_buffer *buffer);

#endif /* CTF_PACKET_BUFFER_H */
