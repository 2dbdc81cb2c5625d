/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What a recorder hands to `efa-trace top`: a struct figures_header, and `count` struct figures. */

#ifndef RECORD_PROTOCOL_LIVE_STATS_H
#define RECORD_PROTOCOL_LIVE_STATS_H

#include "ipc/counters.h"

#define FIGURES_BUCKETS EFA_TP_BUCKETS(EFA_TP_SIZE_PRECISION)

/* Times are readings of the trace's clock, or 0 for never. */
struct figures_header {
	uint64_t time, count;
};

struct kind_figures {
	uint64_t count, bytes, errors, busy_calls, busy_duration;
	/* Of the latencies. */
	uint64_t sum, buckets[FIGURES_BUCKETS];
	/* How many are pending; when the oldest began. */
	uint64_t pending, since;
	/* The latest error. */
	uint64_t failed_at;
	int32_t status, vendor;
};

/* The totals of one process on one NIC, endpoints that have closed included. */
struct figures {
	int32_t pid, rank;
	char command[64], nic[64];
	/* When the process was last seen to read a queue. */
	uint64_t polled;
	struct kind_figures kinds[EFA_TP_COUNTERS_KINDS];
};

#endif /* RECORD_PROTOCOL_LIVE_STATS_H */
