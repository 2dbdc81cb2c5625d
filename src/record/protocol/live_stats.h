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
	/* How many operations are pending now, without standing buffers. */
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
	/* When it last read a successful completion of this NIC. */
	uint64_t completion_time;
	/* How many of its posted receives are standing buffers, which wait for nothing. */
	uint64_t standing;
	struct kind_stats kinds[EFA_TP_COUNTERS_KINDS];
};

/* Adds `ns` to a sum of latencies, which saturates. */
void latency_sum_add(uint64_t *sum, uint64_t ns);

/* Adds `count` pending operations, of which the oldest began at `since`. */
void kind_stats_add_pending(struct kind_stats *sum, uint64_t count, uint64_t since);

/* Keeps the error's time and codes if it is the latest. */
void kind_stats_note_error(struct kind_stats *sum, uint64_t time, int32_t status, int32_t vendor);

void kind_stats_merge(struct kind_stats *sum, const struct kind_stats *part);

/* Keeps the earlier `poll_time` and the later `completion_time`, and takes the names of `part`. */
void live_stats_merge(struct live_stats *sum, const struct live_stats *part);

#endif /* RECORD_PROTOCOL_LIVE_STATS_H */
