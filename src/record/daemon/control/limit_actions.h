/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * What the recorder does when a node's trace reaches its size limit; size_limit.c decides when.
 * A full trace gives way to counters and a flight recorder, so that the job's end can still be
 * diagnosed.
 */

#ifndef RECORD_DAEMON_CONTROL_LIMIT_ACTIONS_H
#define RECORD_DAEMON_CONTROL_LIMIT_ACTIONS_H

#include "record/daemon/control/window.h"
#include "record/daemon/counters/ep_sampler.h"
#include "record/daemon/counters/hw_counters.h"

/* The caller fills in the four pointers, and zeroes the rest. */
struct limit_actions {
	struct recording *recording;
	struct ep_sampler *sampler;
	struct hw_counters *hw_counters;
	struct traffic_window *window;

	/* Why the limit was reached, as in efa:record_limit. NULL until then. */
	const char *reason;
	/* The trace has all traffic before this time, in the trace's clock. */
	uint64_t complete_until;
	/* LTTng still has the full trace's files open, so they must not be cut. */
	bool cannot_trim;
};

/*
 * Stops writing traffic to disk. A full trace with counters switches to those, and gets a flight
 * recorder if one fits. `result_flag` is the RESULT_* flag that goes with `reason`.
 */
void limit_actions_stop_traffic(struct limit_actions *actions, const char *reason,
				uint32_t result_flag);

/*
 * Cuts traffic from the end of the full trace, until it fits the limit beside `snapshot_bytes` of
 * snapshots. Does nothing before the switch to counters.
 */
void limit_actions_trim(struct limit_actions *actions, uint64_t snapshot_bytes);

/* Stops the periodic samples of counters, and the setup events that `omitted` names. */
void limit_actions_reduce(struct limit_actions *actions, enum omitted_setup omitted);

#endif /* RECORD_DAEMON_CONTROL_LIMIT_ACTIONS_H */
