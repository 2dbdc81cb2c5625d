/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Keeps a node's trace within its size limit, and off the last of the disk. At the limit, a full
 * trace gives way to counters and a flight recorder, so that the job's end can still be diagnosed.
 */

#ifndef RECORD_DAEMON_CONTROL_SIZE_LIMIT_H
#define RECORD_DAEMON_CONTROL_SIZE_LIMIT_H

#include "record/daemon/control/window.h"
#include "record/daemon/counters/ep_sampler.h"
#include "record/daemon/counters/hw_counters.h"

struct size_limit {
	struct recording *recording;
	struct ep_sampler *sampler;
	struct hw_counters *hw_counters;
	struct traffic_window *window;

	/* The bytes of the disk that are left to the job's own output. */
	uint64_t disk_reserve;
	/* Once it is reached: why, as in efa:record_limit; before when the trace has all traffic.
	 */
	const char *reason;
	uint64_t complete_until;
	/* LTTng still has the full trace's files open. */
	bool cannot_trim;

	/* The trace's size when it was last measured, and what had been written to the buffers. */
	uint64_t size, produced;
	/* The number of the session whose buffers those are. */
	unsigned int session;
	/* At this size, the nodes are counted again; or past the limit, more room is made. */
	uint64_t review_at;
	/* Bytes: of all but traffic when the limit was reached; of the snapshots since then. */
	uint64_t non_traffic_at_limit, snapshot_bytes;
	/* By clock_now(). */
	uint64_t next_check;
};

/* The caller fills in the four pointers. */
void size_limit_start(struct size_limit *limit);

/* Due at `next_check`, and cheap unless the trace has grown much. */
void size_limit_check(struct size_limit *limit);

/* Makes room for `bytes` of snapshots, from the end of the full trace. */
void size_limit_make_room(struct size_limit *limit, uint64_t bytes);

#endif /* RECORD_DAEMON_CONTROL_SIZE_LIMIT_H */
