/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Decides when the endpoints' counters (tables/ep_counters.h) are written to the trace. It does
 * nothing if the recording keeps no counters.
 *
 * A sample is a group of efa:count_* events for one endpoint. A full sample has every row; any
 * other has only the rows that changed. An endpoint is retired once it has had its final sample.
 */

#ifndef RECORD_DAEMON_COUNTERS_EP_SAMPLER_H
#define RECORD_DAEMON_COUNTERS_EP_SAMPLER_H

#include "record/daemon/counters/mpi_sampler.h"
#include "record/daemon/recording/processes.h"
#include "record/protocol/node_stats.h"

struct ep_sampler {
	struct process_list *processes;
	/* When the recording started, by clock_now(). */
	uint64_t start;
	/* When the next periodic sample is due, by clock_now(). */
	uint64_t next_sample;
	/* After LTTng has blocked a write, nothing is written until this time, by clock_now(). */
	uint64_t blocked_until;
	/* Samples are written at intervals, and not only when an endpoint is retired. */
	bool is_periodic;
	/* With --flight: the retired endpoints, oldest first, which each snapshot repeats. */
	struct ep_counters *retired;
	/* The last in that list. */
	struct ep_counters *newest_retired;
	unsigned int retired_count;
	/* The list has overflowed, so snapshots lack some endpoints. */
	bool has_dropped_retired;
	/* What was last published for `efa-trace top` on other nodes. */
	struct node_stats node_stats;
	/* The totals of the processes that have ended. */
	struct live_stats terminated_totals;
	/* The totals of MPI calls are written with each periodic sample. */
	struct mpi_sampler mpi;
};

void ep_sampler_start(struct ep_sampler *sampler, struct process_list *processes, uint64_t now);

/* Returns the longest time between two periodic samples, in ns. */
uint64_t ep_sampler_interval(const struct ep_sampler *sampler);

/* Retires the endpoints that have closed, and writes the periodic samples if they are due. */
void ep_sampler_tick(struct ep_sampler *sampler, uint64_t now);

/* Writes a full sample of each open endpoint. */
void ep_sampler_write_all(struct ep_sampler *sampler);

/* Retires the endpoints of the processes that have just terminated, or of `all` processes. */
void ep_sampler_write_final(struct ep_sampler *sampler, bool all);

/* Writes a full sample of every endpoint, retired or open. */
void ep_sampler_write_for_snapshot(struct ep_sampler *sampler);

#endif /* RECORD_DAEMON_COUNTERS_EP_SAMPLER_H */
