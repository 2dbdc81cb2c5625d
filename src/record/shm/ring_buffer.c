/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Supports major version 0 of the crash ABI (up to LTTng 2.14) and 1 (from 2.15). */

#include "config.h"

#include "record/shm/ring_buffer.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAGIC "\x17\x7b\xf1\x77\xbf\x17\x7b\xf1\x77\xbf\x17\x7b\xf1\x77\xbf\x17"
#define NATIVE_ORDER 0x1234
#define MAJOR_MAX 1

/*
 * The start of the file. A member named *_at is an offset in bytes, within the file or within the
 * item that it belongs to. A slot is a place in the ring.
 */
struct __attribute__((packed)) crash_abi {
	uint8_t magic[16];
	uint64_t length;
	uint16_t byte_order, major, minor;
	uint8_t word_size, tracer;

	uint32_t produced_at, consumed_at;
	/* An array by slot; and in each item, the bytes that are committed without a gap. */
	uint32_t commits_at, commit_seq_at;
	/* An array by slot; and in each item, the ID of the sub-buffer that writers use there. */
	uint32_t writer_ids_at, writer_id_at;
	/* An array by sub-buffer; in each item, its descriptor; and in that, its data. */
	uint32_t subbuffers_at, descriptor_at, data_at;
	/* These two are within a packet's header. */
	uint32_t content_size_at, packet_size_at;
	uint8_t field_sizes[8];
	uint32_t commits_stride, writer_ids_stride, subbuffers_stride;

	uint64_t ring_size, subbuffer_size, subbuffers;
	uint32_t mode;
};

/*
 * The offset of the count of all committed bytes, which the ABI does not give. It is the word
 * before `commit_seq`. That one alone cannot tell an unfinished event from one that was finished
 * late.
 */
#define COMMIT_COUNT_AT 0

/* The upper half of a sub-buffer's ID holds flags and a generation. */
#define INDEX_MASK UINT32_MAX

static const struct crash_abi *abi_of(const struct ring_buffer *ring)
{
	return (const void *)ring->memory;
}

/* The buffer is writable by the job, so a crashing process may have damaged any offset. */
static bool is_valid_word(const struct ring_buffer *ring, uint64_t offset)
{
	return offset <= ring->size - sizeof(uint64_t) && !(offset % sizeof(uint64_t));
}

static uint64_t word_at(const struct ring_buffer *ring, uint64_t offset)
{
	if (!is_valid_word(ring, offset))
		return 0;
	return atomic_load_explicit((_Atomic uint64_t *)(ring->memory + offset),
				    memory_order_acquire);
}

static bool is_supported(const struct crash_abi *abi, size_t size)
{
	return !memcmp(abi->magic, MAGIC, sizeof(abi->magic)) && abi->byte_order == NATIVE_ORDER &&
	       abi->major <= MAJOR_MAX && abi->word_size == sizeof(uint64_t) &&
	       abi->commit_seq_at == COMMIT_COUNT_AT + sizeof(uint64_t) && abi->subbuffers &&
	       abi->subbuffer_size >= sizeof(*abi) && abi->ring_size <= size &&
	       abi->ring_size / abi->subbuffers == abi->subbuffer_size;
}

bool ring_buffer_map(struct ring_buffer *ring, const char *path)
{
	int fd = open(path, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
	void *memory = MAP_FAILED;
	struct stat file;

	*ring = (struct ring_buffer){ 0 };
	if (fd < 0)
		return false;
	if (!fstat(fd, &file) && (size_t)file.st_size >= sizeof(struct crash_abi))
		memory = mmap(NULL, file.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	close(fd);
	if (memory == MAP_FAILED)
		return false;
	*ring = (struct ring_buffer){ memory, file.st_size,
				      ((const struct crash_abi *)memory)->subbuffer_size,
				      ((const struct crash_abi *)memory)->subbuffers };
	if (!is_supported(memory, file.st_size))
		ring_buffer_unmap(ring);
	return ring->memory;
}

void ring_buffer_unmap(struct ring_buffer *ring)
{
	if (ring->memory)
		munmap(ring->memory, ring->size);
	ring->memory = NULL;
}

uint64_t ring_buffer_consumed(const struct ring_buffer *ring)
{
	uint64_t position = word_at(ring, abi_of(ring)->consumed_at);

	return position - position % ring->subbuffer_size;
}

uint64_t ring_buffer_produced(const struct ring_buffer *ring)
{
	uint64_t position = word_at(ring, abi_of(ring)->produced_at);

	return MIN(position, ring_buffer_consumed(ring) + ring->size);
}

uint64_t ring_buffer_latest(const struct ring_buffer *ring, uint64_t subbuffers)
{
	uint64_t first = ring_buffer_consumed(ring) / ring->subbuffer_size;
	uint64_t end = howmany(ring_buffer_produced(ring), ring->subbuffer_size);

	return MAX(first, end - MIN(end, subbuffers)) * ring->subbuffer_size;
}

void ring_buffer_release(const struct ring_buffer *ring)
{
	uint64_t end = ring_buffer_produced(ring), offset = abi_of(ring)->consumed_at;

	if (is_valid_word(ring, offset))
		atomic_store((_Atomic uint64_t *)(ring->memory + offset),
			     end - end % ring->subbuffer_size);
}

static uint64_t slot_of(const struct ring_buffer *ring, uint64_t position)
{
	return position / ring->subbuffer_size % (abi_of(ring)->subbuffers ?: 1);
}

/*
 * A commit count rises by the sub-buffer's size in each lap of the ring. Returns this lap's part.
 */
static uint64_t committed_bytes(const struct ring_buffer *ring, uint64_t position,
				uint32_t counter_at)
{
	const struct crash_abi *abi = abi_of(ring);
	uint64_t earlier = position / (abi->ring_size ?: 1) * ring->subbuffer_size;
	uint64_t count = word_at(
		ring, abi->commits_at + slot_of(ring, position) * abi->commits_stride + counter_at);

	return count > earlier ? count - earlier : 0;
}

/* Returns the offset in the file of the sub-buffer at `position`, or 0 if it is invalid. */
static uint64_t data_offset_of(const struct ring_buffer *ring, uint64_t position)
{
	const struct crash_abi *abi = abi_of(ring);
	uint64_t id = word_at(ring, abi->writer_ids_at + abi->writer_id_at +
					    slot_of(ring, position) * abi->writer_ids_stride);
	uint64_t descriptor = word_at(ring, abi->subbuffers_at + abi->descriptor_at +
						    (id & INDEX_MASK) * abi->subbuffers_stride);
	uint64_t data = word_at(ring, descriptor + abi->data_at);

	return data <= ring->size - ring->subbuffer_size ? data : 0;
}

/* Returns bytes. Until a sub-buffer is delivered, all bits of its packet_size field are set. */
static uint64_t packet_size_of(const struct ring_buffer *ring, uint64_t position)
{
	return word_at(ring, data_offset_of(ring, position) + abi_of(ring)->packet_size_at) / 8;
}

/* The commit count is read before the write position. If they match, no write was under way. */
static enum subbuffer_state state_of(const struct ring_buffer *ring, uint64_t position)
{
	uint64_t bytes = committed_bytes(ring, position, COMMIT_COUNT_AT);

	if (bytes > ring->subbuffer_size)
		return SUBBUFFER_DELIVERED;
	if (bytes == ring->subbuffer_size)
		return packet_size_of(ring, position) <= ring->subbuffer_size ?
			       SUBBUFFER_DELIVERED :
			       SUBBUFFER_UNFINISHED;
	return position + bytes == ring_buffer_produced(ring) ? SUBBUFFER_OPEN :
								SUBBUFFER_UNFINISHED;
}

uint64_t ring_buffer_find_unfinished(const struct ring_buffer *ring, uint64_t from, uint64_t to)
{
	uint64_t position = ring_buffer_consumed(ring);

	for (position = MAX(position, from); position < to; position += ring->subbuffer_size)
		if (state_of(ring, position) == SUBBUFFER_UNFINISHED)
			break;
	return position;
}

uint64_t ring_buffer_size_from(const struct ring_buffer *ring, uint64_t from)
{
	uint64_t end = ring_buffer_produced(ring), size = 0;

	for (uint64_t position = from; position < end; position += ring->subbuffer_size) {
		uint64_t used = MIN(end - position, ring->subbuffer_size);

		size += MIN(packet_size_of(ring, position), used);
	}
	return size;
}

static uint64_t readable_size(const struct ring_buffer *ring, uint64_t position,
			      enum subbuffer_state state, uint64_t open_size)
{
	uint64_t size = open_size;

	if (state == SUBBUFFER_DELIVERED)
		size = packet_size_of(ring, position);
	else if (state == SUBBUFFER_UNFINISHED)
		size = committed_bytes(ring, position, abi_of(ring)->commit_seq_at);
	/* A full sub-buffer that was not delivered does not say where its padding starts. */
	return size < ring->subbuffer_size + (state == SUBBUFFER_DELIVERED) ? size : 0;
}

size_t ring_buffer_copy(const struct ring_buffer *ring, uint64_t position, void *copy,
			enum subbuffer_state *state)
{
	uint64_t data = data_offset_of(ring, position), size;
	uint64_t contiguous = committed_bytes(ring, position, abi_of(ring)->commit_seq_at);

	*state = state_of(ring, position);
	size = data ? readable_size(ring, position, *state, contiguous) : 0;
	memcpy(copy, ring->memory + data, size);
	/* Live writers may have overwritten the sub-buffer during the copy. */
	return ring_buffer_consumed(ring) <= position ? size : 0;
}
