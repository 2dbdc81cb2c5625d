/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Decides when a node's trace has reached its size limit, or left too little of the disk free, and
 * how much to give up after that. trace_size.c measures, and limit_actions.c makes the changes.
 */

#ifndef RECORD_DAEMON_CONTROL_SIZE_LIMIT_H
#define RECORD_DAEMON_CONTROL_SIZE_LIMIT_H

#include "record/daemon/control/limit_actions.h"
#include "record/daemon/control/trace_size.h"

/* All sizes are in bytes. */
struct size_limit {
	struct recording *recording;
	struct limit_actions *actions;
	struct trace_size size;

	/* The free space that is left to the job's own output. */
	uint64_t disk_reserve;
	/*
	 * The trace's size at which to look closer. Before the limit, the default limit is then
	 * computed again. Past the limit, the trace is then trimmed.
	 */
	uint64_t review_at;
	/* The size of everything but traffic when the limit was reached. */
	uint64_t non_traffic_at_limit;
	/* The size of the snapshots that count against the limit. */
	uint64_t snapshot_bytes;
	/* When size_limit_check() is due, by clock_now(). */
	uint64_t next_check;
};

void size_limit_start(struct size_limit *limit, struct recording *recording,
		      struct limit_actions *actions);

/* May be called at any time. It is cheap unless the trace has grown much. */
void size_limit_check(struct size_limit *limit);

/* Makes room for `snapshot_bytes` of snapshots in all, by cutting the end of the full trace. */
void size_limit_make_room(struct size_limit *limit, uint64_t snapshot_bytes);

#endif /* RECORD_DAEMON_CONTROL_SIZE_LIMIT_H */
