/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Reads one of LTTng's ring buffers from its file under a session's shm path. The file describes
 * its own layout with LTTng's crash ABI, which lttng-crash reads too.
 *
 * A position is a count of the bytes that writers have reserved since the buffer was created.
 */

#ifndef RECORD_SHM_RING_BUFFER_H
#define RECORD_SHM_RING_BUFFER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct ring_buffer {
	/* The mapped file, or NULL. */
	uint8_t *memory;
	size_t size;
	uint64_t subbuffer_size, subbuffer_count;
};

/* Returns false if the file is not a ring buffer of a supported kind. */
bool ring_buffer_map(struct ring_buffer *ring, const char *path);
void ring_buffer_unmap(struct ring_buffer *ring);

/* Returns the position of the oldest sub-buffer that is neither consumed nor overwritten. */
uint64_t ring_buffer_consumed(const struct ring_buffer *ring);

/* Returns the position at which the next event will be written. */
uint64_t ring_buffer_produced(const struct ring_buffer *ring);

/* Returns the position of the first of the latest `subbuffers`, or of all if there are fewer. */
uint64_t ring_buffer_latest(const struct ring_buffer *ring, uint64_t subbuffers);

/*
 * Returns the position of the first sub-buffer between `from` and `to` in which a writer has begun
 * an event and not finished it. If there is none, the result is `to` or more.
 */
uint64_t ring_buffer_find_unfinished(const struct ring_buffer *ring, uint64_t from, uint64_t to);

/*
 * For a stopped session: marks everything as consumed. LTTng would otherwise wait for ever for a
 * stalled buffer to drain, and never free the session's memory. No other function here writes to
 * the buffer.
 */
void ring_buffer_release(const struct ring_buffer *ring);

/* Returns the bytes that the sub-buffers from position `from` on will take in a file, unpadded. */
uint64_t ring_buffer_size_from(const struct ring_buffer *ring, uint64_t from);

enum subbuffer_state {
	/* The sub-buffer is a complete packet. */
	SUBBUFFER_DELIVERED,
	/* All events so far are complete, but the header lacks the sizes and the end time. */
	SUBBUFFER_OPEN,
	/* As SUBBUFFER_OPEN, but an unfinished event, and any after it, cannot be read. */
	SUBBUFFER_UNFINISHED,
};

/*
 * Copies the readable part of the sub-buffer at `position`, and returns its size in bytes. `copy`
 * must have room for `subbuffer_size` bytes.
 */
size_t ring_buffer_copy(const struct ring_buffer *ring, uint64_t position, void *copy,
			enum subbuffer_state *state);

#endif /* RECORD_SHM_RING_BUFFER_H */
