/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What LTTng keeps under one session's shm path: the metadata, and a ring buffer for each stream.
 */

#ifndef RECORD_SHM_SHM_TRACE_H
#define RECORD_SHM_SHM_TRACE_H

#include "base/text.h"
#include "record/shm/ring_buffer.h"

/* All zeros is one that is not open. */
struct shm_trace {
	/* Below the shm path, and below a session's output alike, such as "ust/uid/0/64-bit". */
	char *subdirectory;
	int metadata_fd;
	struct shm_stream {
		/* That of its file in a trace. */
		char *name;
		struct ring_buffer ring;
		/* As of shm_trace_find_stalled(). */
		bool is_stalled;
	} * streams;
	size_t stream_count;
};

/* Maps the buffers. They and the metadata stay readable after their files are removed. */
void shm_trace_open(struct shm_trace *trace, const char *shm_path);
void shm_trace_close(struct shm_trace *trace);

/* Frees the buffers' memory as soon as no process maps it, however the processes end. */
void shm_trace_unlink(const struct shm_trace *trace, const char *shm_path);

/* Gives its files second names under `copy`, which stay if LTTng removes its own as it goes down.
 */
void shm_trace_link(const struct shm_trace *trace, const char *shm_path, const char *link_path);

/* The bytes that writers have reserved since the start; those that are not yet consumed, but for
 * idle CPUs' empty packets. */
uint64_t shm_trace_produced(const struct shm_trace *trace);
uint64_t shm_trace_unconsumed(const struct shm_trace *trace);

/*
 * Returns how many of each buffer's latest sub-buffers fit into `bytes` together: at least one, and
 * UINT64_MAX if all do.
 */
uint64_t shm_trace_subbuffers_within(const struct shm_trace *trace, uint64_t bytes);

/* The size of so many sub-buffers of each buffer, used or not. That is how LTTng limits a snapshot.
 */
uint64_t shm_trace_nominal_size(const struct shm_trace *trace, uint64_t subbuffers);

/* It grows when a process brings new kinds of event. */
uint64_t shm_trace_metadata_size(const struct shm_trace *trace);

/*
 * A buffer is stalled if an event that is unfinished now is still so after `patience` ns. LTTng's
 * consumer cannot get past that event. Returns how many are.
 */
unsigned int shm_trace_find_stalled(struct shm_trace *trace, uint64_t timeout);

/*
 * Adds to each stalled stream of the trace under `output` what its buffer holds. With `replace`,
 * that is all that the stream then has. See stream_recovery_append() for `lost_until`.
 */
void shm_trace_recover_stalled(const struct shm_trace *trace, const char *output, bool replace,
			       uint64_t lost_until);

/* See ring_buffer_release(). */
void shm_trace_release_stalled(const struct shm_trace *trace);

/* Writes the latest `max_size` bytes of it as a new trace under `output`. */
bool shm_trace_recover(const struct shm_trace *trace, const char *output, uint64_t max_size,
		       struct errmsg *errmsg);

#endif /* RECORD_SHM_SHM_TRACE_H */
