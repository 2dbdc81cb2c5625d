/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Decides when the flight recorder is saved. It does nothing on a node that has none.
 *
 * Snapshots are numbered for the whole job, and requested through protocol/snapshot_request.h.
 * snapshot_writer.c writes this node's part, and retention.c removes old ones.
 */

#ifndef RECORD_DAEMON_FLIGHT_FLIGHT_H
#define RECORD_DAEMON_FLIGHT_FLIGHT_H

#include "record/daemon/control/size_limit.h"
#include "record/daemon/flight/retention.h"
#include "record/daemon/flight/snapshot_writer.h"

/* The caller fills in the pointers, and zeroes the rest. Times are by clock_now(). */
struct flight_recorder {
	struct process_list *processes;
	struct hw_counters *hw_counters;
	struct ep_sampler *sampler;
	struct size_limit *limit;
	struct stack_watch *stacks;
	struct snapshot_retention retention;
	/* The snapshot that this node has requested for an abnormal end and must wait for, or 0. */
	unsigned int awaited_snapshot;
	/* When the latest snapshot for --stall was saved, or 0. */
	uint64_t stall_snapshot_time;
	/* When the latest snapshot for an abnormal end was saved, or 0. */
	uint64_t end_snapshot_time;
	bool has_error_snapshot;
	/* How many snapshots were saved other than on the user's request. */
	unsigned int automatic_snapshots;
	uint64_t next_stall_check, next_request_check;
};

/* Has all nodes save a snapshot for `reason`, unless an earlier snapshot covers it. */
void flight_trigger(struct flight_recorder *flight, enum snapshot_reason reason);

/* Triggers a snapshot if a wrapper's command has ended with a wait status other than 0. */
void flight_on_command_end(struct flight_recorder *flight, int status);

/*
 * Waits for the other nodes to save the snapshot of an abnormal end. Call it before any wrapper is
 * released.
 */
void flight_await_other_nodes(struct flight_recorder *flight);

/* Past the size limit, saves the job's last moments, however the job has ended. */
void flight_save_at_end(struct flight_recorder *flight);

/* Saves the snapshots that other nodes or the user have requested. */
void flight_serve_requests(struct flight_recorder *flight);

/* Checks for new requests and for --stall, each at its own interval. */
void flight_tick(struct flight_recorder *flight, uint64_t now);

#endif /* RECORD_DAEMON_FLIGHT_FLIGHT_H */
