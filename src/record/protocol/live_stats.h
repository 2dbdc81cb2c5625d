/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The reply to EFA_TP_LIVE_STATS, which `efa-trace top` sends: a file with one struct
 * live_stats_header, and then `count` of struct live_stats.
 *
 * Points in time are in the trace's clock, with 0 for never. Durations are in ns.
 */

#ifndef RECORD_PROTOCOL_LIVE_STATS_H
#define RECORD_PROTOCOL_LIVE_STATS_H

#include "ipc/counters.h"

#define LIVE_STATS_BUCKETS EFA_TP_BUCKETS(EFA_TP_SIZE_PRECISION)

struct live_stats_header {
	/* When the counters were read. */
	uint64_t time;
	uint64_t count;
};

/* The totals for one kind of operation, such as sends. */
struct kind_stats {
	uint64_t count;
	uint64_t bytes;
	uint64_t errors;
	/* Calls that returned -FI_EAGAIN. */
	uint64_t eagain_calls;
	/* The time spent repeating such calls. */
	uint64_t eagain_duration;
	uint64_t latency_sum;
	/* A histogram; see efa_tp_bucket_of(). */
	uint64_t latency_buckets[LIVE_STATS_BUCKETS];
	/* How many operations are pending now. */
	uint64_t pending;
	/* When the oldest of them began. */
	uint64_t oldest_pending_time;
	/* The time and the codes of the latest error. */
	uint64_t error_time;
	int32_t error_status, error_vendor;
};

/* The totals of one process on one NIC, including the endpoints that have closed. */
struct live_stats {
	int32_t pid, rank;
	char command[64], nic[64];
	/* When the process was last seen to read a CQ. */
	uint64_t poll_time;
	struct kind_stats kinds[EFA_TP_COUNTERS_KINDS];
};

#endif /* RECORD_PROTOCOL_LIVE_STATS_H */
