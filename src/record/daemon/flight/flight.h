/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Decides when the flight recorder is saved. Without one, nothing here does anything. */

#ifndef RECORD_DAEMON_FLIGHT_FLIGHT_H
#define RECORD_DAEMON_FLIGHT_FLIGHT_H

#include "record/daemon/control/size_limit.h"
#include "record/daemon/flight/retention.h"
#include "record/daemon/flight/snapshot_writer.h"

struct flight_recorder {
	struct process_list *processes;
	struct hw_counters *hw_counters;
	struct ep_sampler *sampler;
	struct size_limit *limit;
	struct snapshot_retention retention;
	/* The snapshot that this node has asked the others for as it ends, or 0. */
	unsigned int awaited_snapshot;
	/* When the latest snapshot was saved for a stall, and for an end of any kind; or 0. */
	uint64_t stall_snapshot_time, end_snapshot_time;
	bool has_error_snapshot;
	/* Snapshots that nobody asked for. */
	unsigned int automatic_snapshots;
	uint64_t next_stall_check, next_request_check;
};

/* Something has happened on this node. Unless a snapshot covers it, all nodes save one. */
void flight_trigger(struct flight_recorder *flight, enum snapshot_reason reason);

/* The same, for a wrapper's command that has ended with this wait status. */
void flight_on_command_end(struct flight_recorder *flight, int status);

/* Before any wrapper is answered: gives the other nodes time to save what an alarm has asked for.
 */
void flight_await_other_nodes(struct flight_recorder *flight);

/* Past a size limit, saves the job's last moments however it has ended. */
void flight_save_at_end(struct flight_recorder *flight);

/* Saves what other nodes, or the user, have asked for. */
void flight_serve_requests(struct flight_recorder *flight);

/* Looks for stalls and requests, as often as those need. */
void flight_tick(struct flight_recorder *flight, uint64_t now);

#endif /* RECORD_DAEMON_FLIGHT_FLIGHT_H */
