/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What a recorder hands to `efa-trace top`: a struct live_stats_header, and `count` struct
 * live_stats. */

#ifndef RECORD_PROTOCOL_LIVE_STATS_H
#define RECORD_PROTOCOL_LIVE_STATS_H

#include "ipc/counters.h"

#define LIVE_STATS_BUCKETS EFA_TP_BUCKETS(EFA_TP_SIZE_PRECISION)

/* Times are readings of the trace's clock, or 0 for never. */
struct live_stats_header {
	uint64_t time, count;
};

struct kind_stats {
	uint64_t count, bytes, errors, eagain_calls, eagain_duration;
	/* Of the latencies. */
	uint64_t latency_sum, latency_buckets[LIVE_STATS_BUCKETS];
	/* How many are pending; when the oldest began. */
	uint64_t pending, oldest_pending_time;
	/* The latest error. */
	uint64_t error_time;
	int32_t error_status, error_vendor;
};

/* The totals of one process on one NIC, endpoints that have closed included. */
struct live_stats {
	int32_t pid, rank;
	char command[64], nic[64];
	/* When the process was last seen to read a queue. */
	uint64_t poll_time;
	struct kind_stats kinds[EFA_TP_COUNTERS_KINDS];
};

#endif /* RECORD_PROTOCOL_LIVE_STATS_H */
