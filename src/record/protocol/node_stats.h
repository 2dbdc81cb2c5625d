/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The state file sums.NODE: the sum of a node's counters at its latest two samples. `efa-trace top`
 * computes rates from it for the nodes that it cannot connect to.
 */

#ifndef RECORD_PROTOCOL_NODE_STATS_H
#define RECORD_PROTOCOL_NODE_STATS_H

#include "record/protocol/live_stats.h"
#include "record/protocol/trace_dir.h"

struct node_stats {
	/* A hash of the other members, since the file may be read while it is rewritten. */
	uint64_t hash;
	/* CLOCK_REALTIME at the latest sample, in ns. */
	uint64_t realtime;
	/* How many processes had counters at the latest sample. */
	uint64_t process_count;
	struct node_stats_sample {
		/* In the node's trace clock. */
		uint64_t time;
		/*
		 * `poll_time` and `completion_time` are the earliest of any running process.
		 * `command` and `nic` are of any one.
		 */
		struct live_stats totals;
	} previous, latest;
};

void node_stats_write(const struct trace_dir *directory, const char *node,
		      struct node_stats *stats);
void node_stats_remove(const struct trace_dir *directory, const char *node);

/* Returns false if the file is missing or torn. */
bool node_stats_read(const struct trace_dir *directory, const char *node, struct node_stats *stats);

#endif /* RECORD_PROTOCOL_NODE_STATS_H */
