/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Writes this node's part of a snapshot. */

#ifndef RECORD_DAEMON_FLIGHT_SNAPSHOT_WRITER_H
#define RECORD_DAEMON_FLIGHT_SNAPSHOT_WRITER_H

#include "record/daemon/counters/ep_sampler.h"
#include "record/daemon/counters/hw_counters.h"
#include "record/protocol/snapshot_request.h"

/* Answers request `number`, whether or not that works. */
void snapshot_write(struct ep_sampler *sampler, struct hw_counters *hw_counters,
		    unsigned int number, const struct snapshot_request *request);

/* For the warden of a recorder that was killed: the rings alone are left to save. */
void snapshot_write_after_kill(struct recording *recording);

#endif /* RECORD_DAEMON_FLIGHT_SNAPSHOT_WRITER_H */
