/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Decides when counters go into the trace. If none are kept, nothing here does anything. */

#ifndef RECORD_DAEMON_COUNTERS_EP_SAMPLER_H
#define RECORD_DAEMON_COUNTERS_EP_SAMPLER_H

#include "record/daemon/recording/processes.h"
#include "record/protocol/node_stats.h"

struct ep_sampler {
	struct process_list *processes;
	/* By clock_now(). */
	uint64_t start, next_sample, blocked_until;
	/* Readings are written at intervals, and not only when an endpoint is done. */
	bool is_periodic;
	/* In flight: tallies that have had their last reading, for snapshots. Oldest first. */
	struct ep_counters *retired, *newest_retired;
	unsigned int retired_count;
	/* Some of those had to go. */
	bool has_dropped_retired;
	struct node_stats node_stats;
	/* The totals of the processes that have ended. */
	struct live_stats terminated_totals;
};

void ep_sampler_start(struct ep_sampler *sampler, struct process_list *processes, uint64_t now);

/* The longest time between two readings. */
uint64_t ep_sampler_interval(const struct ep_sampler *sampler);

/* Writes the last reading of what has closed, and any other that is due. */
void ep_sampler_tick(struct ep_sampler *sampler, uint64_t now);

/* Writes a whole reading of each endpoint that is open. */
void ep_sampler_write_all(struct ep_sampler *sampler);

/* Writes the last readings of the processes that are ending, or of `all`. */
void ep_sampler_write_final(struct ep_sampler *sampler, bool all);

/* Writes a whole reading of all, past and present, for a snapshot. */
void ep_sampler_write_for_snapshot(struct ep_sampler *sampler);

#endif /* RECORD_DAEMON_COUNTERS_EP_SAMPLER_H */
