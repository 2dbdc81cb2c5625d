/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Reads one of LTTng's ring buffers from its file under a session's shm path.
 * The file describes itself with the crash ABI, which lttng-crash reads too.
 *
 * A position counts the bytes that writers have reserved since the buffer was made.
 */

#ifndef RECORD_SHM_RING_BUFFER_H
#define RECORD_SHM_RING_BUFFER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct ring_buffer {
	/* NULL unless it is mapped. */
	uint8_t *memory;
	size_t size;
	uint64_t subbuffer_size, subbuffer_count;
};

/* Returns false if the file is no ring buffer of a known kind. */
bool ring_buffer_map(struct ring_buffer *ring, const char *path);
void ring_buffer_unmap(struct ring_buffer *ring);

/* The start of the oldest sub-buffer that is neither consumed nor overwritten. */
uint64_t ring_buffer_consumed(const struct ring_buffer *ring);
uint64_t ring_buffer_produced(const struct ring_buffer *ring);

/* The start of the latest `subbuffers`, or of all that are there if those are fewer. */
uint64_t ring_buffer_latest(const struct ring_buffer *ring, uint64_t subbuffers);

/*
 * Returns the start of the first sub-buffer from `from` and before `to` in which a writer has begun
 * an event and not finished it, or else a position that is not before `to`.
 */
uint64_t ring_buffer_find_unfinished(const struct ring_buffer *ring, uint64_t from, uint64_t to);

/*
 * For a stopped session: marks all as consumed. LTTng would otherwise wait for ever for a stalled
 * buffer to drain, and never free the session's memory. Nothing else here writes to the buffer.
 */
void ring_buffer_release(const struct ring_buffer *ring);

/* The bytes that the sub-buffers from `from` on will take in a file, without their unused room. */
uint64_t ring_buffer_size_from(const struct ring_buffer *ring, uint64_t from);

enum subbuffer_state {
	/* It is a whole packet. */
	SUBBUFFER_DELIVERED,
	/* It has all its events so far, but its header lacks the sizes and the end. */
	SUBBUFFER_OPEN,
	/* The same, but for an unfinished event and any that came after that. */
	SUBBUFFER_UNFINISHED,
};

/*
 * Copies what can be read of the sub-buffer that starts at `position`, and returns how many bytes
 * that is. `copy` has room for `subbuffer_size`.
 */
size_t ring_buffer_copy(const struct ring_buffer *ring, uint64_t position, void *copy,
			enum subbuffer_state *state);

#endif /* RECORD_SHM_RING_BUFFER_H */
