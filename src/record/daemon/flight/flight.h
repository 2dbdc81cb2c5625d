/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Decides when the flight recorder is saved. Without one, nothing here does anything. */

#ifndef RECORD_DAEMON_FLIGHT_FLIGHT_H
#define RECORD_DAEMON_FLIGHT_FLIGHT_H

#include "record/daemon/control/size_limit.h"
#include "record/daemon/flight/retention.h"
#include "record/daemon/flight/snapshot_writer.h"

struct flight {
	struct processes *processes;
	struct counters *counters;
	struct counting *counting;
	struct limit *limit;
	struct retention retention;
	/* The snapshot that this node has asked the others for as it ends, or 0. */
	unsigned int awaited;
	/* When the latest snapshot was saved for a stall, and for an end of any kind; or 0. */
	uint64_t stall_saved, end_saved;
	bool error_saved;
	/* Snapshots that nobody asked for. */
	unsigned int automatic;
	uint64_t next_stall_check, next_request_check;
};

/* Something has happened on this node. Unless a snapshot covers it, all nodes save one. */
void flight_alarm(struct flight *flight, enum reason reason);

/* The same, for a wrapper's command that has ended with this wait status. */
void flight_command_ended(struct flight *flight, int status);

/* Before any wrapper is answered: gives the other nodes time to save what an alarm has asked for.
 */
void flight_await_others(struct flight *flight);

/* Past a size limit, saves the job's last moments however it has ended. */
void flight_end(struct flight *flight);

/* Saves what other nodes, or the user, have asked for. */
void flight_serve_requests(struct flight *flight);

/* Looks for stalls and requests, as often as those need. */
void flight_tick(struct flight *flight, uint64_t now);

#endif /* RECORD_DAEMON_FLIGHT_FLIGHT_H */
