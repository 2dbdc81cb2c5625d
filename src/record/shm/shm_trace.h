/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The files that LTTng keeps under one session's shm path: the metadata, and a ring buffer for each
 * stream. The recorder reads them to measure the trace, to find stalled buffers, and to save events
 * that LTTng cannot. ring_buffer.c reads one buffer, and stream_recovery.c writes it to a file.
 */

#ifndef RECORD_SHM_SHM_TRACE_H
#define RECORD_SHM_SHM_TRACE_H

#include "base/text.h"
#include "record/shm/ring_buffer.h"

/* All zeros means that it is not open. */
struct shm_trace {
	/* Such as "ust/uid/0/64-bit". It is the same below the shm path and below the output. */
	char *subdirectory;
	int metadata_fd;
	struct shm_stream {
		/* The name of the stream's file, here and in the written trace. */
		char *name;
		struct ring_buffer ring;
		/* As of shm_trace_find_stalled(). */
		bool is_stalled;
	} * streams;
	size_t stream_count;
};

/* Maps the buffers. They and the metadata stay readable even if their files are removed. */
void shm_trace_open(struct shm_trace *trace, const char *shm_path);
void shm_trace_close(struct shm_trace *trace);

/*
 * Removes the buffers' files. Their memory is then freed when the last process that has them open
 * or mapped ends, even by SIGKILL.
 */
void shm_trace_unlink(const struct shm_trace *trace, const char *shm_path);

/* Creates hard links under `link_path`, which survive if LTTng removes its files as it exits. */
void shm_trace_link(const struct shm_trace *trace, const char *shm_path, const char *link_path);

/* Returns the bytes that writers have reserved since the session started. */
uint64_t shm_trace_produced(const struct shm_trace *trace);

/* Returns the bytes that LTTng has yet to write to disk, without idle CPUs' empty packets. */
uint64_t shm_trace_unconsumed(const struct shm_trace *trace);

/*
 * Returns the largest N for which the latest N sub-buffers of every buffer together fit into
 * `bytes`. The result is at least 1, and UINT64_MAX if everything fits.
 */
uint64_t shm_trace_subbuffers_within(const struct shm_trace *trace, uint64_t bytes);

/*
 * Returns the size of `subbuffers` sub-buffers of every buffer, used or not. That is how LTTng
 * counts against a snapshot's limit.
 */
uint64_t shm_trace_nominal_size(const struct shm_trace *trace, uint64_t subbuffers);

/* The metadata grows when a process registers new kinds of event. */
uint64_t shm_trace_metadata_size(const struct shm_trace *trace);

/*
 * Sets `is_stalled` of each stream, and returns how many are. A buffer is stalled if an event that
 * is unfinished now is still so after `timeout` ns. LTTng's consumer cannot get past that event.
 */
unsigned int shm_trace_find_stalled(struct shm_trace *trace, uint64_t timeout);

/*
 * Appends each stalled buffer to its stream file under `output`, or with `replace` overwrites that
 * file. See stream_recovery_append() for `lost_until`.
 */
void shm_trace_recover_stalled(const struct shm_trace *trace, const char *output, bool replace,
			       uint64_t lost_until);

/* For a stopped session: marks each stalled buffer as consumed. See ring_buffer_release(). */
void shm_trace_release_stalled(const struct shm_trace *trace);

/*
 * Writes the latest sub-buffers as a new trace under `output`: as many of each buffer as fit into
 * `max_size` bytes in all, but at least one.
 */
bool shm_trace_recover(const struct shm_trace *trace, const char *output, uint64_t max_size,
		       struct errmsg *errmsg);

#endif /* RECORD_SHM_SHM_TRACE_H */
