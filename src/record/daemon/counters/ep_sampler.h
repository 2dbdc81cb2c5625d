/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Decides when counters go into the trace. If none are kept, nothing here does anything. */

#ifndef RECORD_DAEMON_COUNTERS_EP_SAMPLER_H
#define RECORD_DAEMON_COUNTERS_EP_SAMPLER_H

#include "record/daemon/recording/processes.h"
#include "record/protocol/node_stats.h"

struct counting {
	struct processes *processes;
	/* By clock_now(). */
	uint64_t start, next_reading, jammed_until;
	/* Readings are written at intervals, and not only when an endpoint is done. */
	bool is_periodic;
	/* In flight: tallies that have had their last reading, for snapshots. Oldest first. */
	struct tally *past, *newest_past;
	unsigned int past_count;
	/* Some of those had to go. */
	bool forgetful;
	struct bulletin bulletin;
	/* The totals of the processes that have ended. */
	struct figures departed;
};

void counting_start(struct counting *counting, struct processes *processes, uint64_t now);

/* The longest time between two readings. */
uint64_t counting_interval(const struct counting *counting);

/* Writes the last reading of what has closed, and any other that is due. */
void counting_tick(struct counting *counting, uint64_t now);

/* Writes a whole reading of each endpoint that is open. */
void counting_read_all(struct counting *counting);

/* Writes the last readings of the processes that are ending, or of `all`. */
void counting_see_out(struct counting *counting, bool all);

/* Writes a whole reading of all, past and present, for a snapshot. */
void counting_repeat(struct counting *counting);

#endif /* RECORD_DAEMON_COUNTERS_EP_SAMPLER_H */
