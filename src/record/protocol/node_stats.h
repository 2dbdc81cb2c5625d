/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * sums.NODE in the state directory: a node's counters, added up, at its latest two readings.
 * From those, `efa-trace top` has the rates of a node that it cannot ask.
 */

#ifndef RECORD_PROTOCOL_NODE_STATS_H
#define RECORD_PROTOCOL_NODE_STATS_H

#include "record/protocol/live_stats.h"
#include "record/protocol/trace_dir.h"

struct node_stats {
	/* Of all that follows: the file may be read while it is rewritten. */
	uint64_t hash;
	/* At the latest reading: the wall clock, and how many processes were counting. */
	uint64_t realtime, process_count;
	struct node_stats_sample {
		uint64_t time;
		/* `polled` is the earliest of any process. Its names are those of one of them. */
		struct live_stats totals;
	} previous, latest;
};

void node_stats_write(const struct trace_dir *directory, const char *node,
		      struct node_stats *stats);
void node_stats_remove(const struct trace_dir *directory, const char *node);

/* Returns false if there is no whole one. */
bool node_stats_read(const struct trace_dir *directory, const char *node, struct node_stats *stats);

#endif /* RECORD_PROTOCOL_NODE_STATS_H */
