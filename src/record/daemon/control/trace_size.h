/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Measures a node's trace while LTTng writes it. All sizes are in bytes. */

#ifndef RECORD_DAEMON_CONTROL_TRACE_SIZE_H
#define RECORD_DAEMON_CONTROL_TRACE_SIZE_H

#include "record/daemon/recording/recording.h"

/* The latest measurement. It starts as all zeros. */
struct trace_size {
	/* The files, and what the ring buffers held for them. */
	uint64_t bytes;
	/* shm_trace_produced() of the session on disk. */
	uint64_t produced;
	/* Which session that was, by `created_on_disk` of struct recording_sessions. */
	unsigned int session;
};

/* Asks the file system. */
uint64_t trace_size_measure(struct trace_size *size, const struct recording *recording);

/* Returns an upper bound of the size, which is exact if it is `exact_from` or more. */
uint64_t trace_size_estimate(struct trace_size *size, const struct recording *recording,
			     uint64_t exact_from);

/* Asks the file system for the size of the setup, the counters and the metadata. */
uint64_t trace_size_without_traffic(const struct recording *recording);

#endif /* RECORD_DAEMON_CONTROL_TRACE_SIZE_H */
