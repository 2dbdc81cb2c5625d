/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Writes this node's part of a snapshot. */

#ifndef RECORD_DAEMON_FLIGHT_SNAPSHOT_WRITER_H
#define RECORD_DAEMON_FLIGHT_SNAPSHOT_WRITER_H

#include "record/daemon/counters/ep_sampler.h"
#include "record/daemon/counters/hw_counters.h"
#include "record/daemon/stacks/watch.h"
#include "record/protocol/snapshot_request.h"

/* Saves the snapshot, and replies to request `number` with success or failure. */
void snapshot_write(struct ep_sampler *sampler, struct hw_counters *hw_counters,
		    struct stack_watch *stacks, unsigned int number,
		    const struct snapshot_request *request);

/* For the supervisor, after the worker was killed. Only the ring buffers are left to save. */
void snapshot_write_after_kill(struct recording *recording);

#endif /* RECORD_DAEMON_FLIGHT_SNAPSHOT_WRITER_H */
