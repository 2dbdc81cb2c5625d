/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Computes what happened between two samples: a row for each source and kind of operation. */

#ifndef TOP_RATES_H
#define TOP_RATES_H

#include "top/sample.h"

enum sort_key {
	SORT_RANK,
	SORT_BYTES,
	SORT_LATENCY,
	SORT_OLDEST,
	SORT_ERRORS,
	SORT_KEY_COUNT
};

struct rate {
	/* NULL in a row that sums all sources. */
	const struct stats_source *source;
	unsigned int kind;
	/* Totals since the job started. */
	uint64_t count, bytes, errors;
	/* The members from here to `p99` cover the time between the samples. */
	double ops_per_s;
	double bytes_per_s;
	/* The share of the time that went to calls returning -FI_EAGAIN, from 0 to 1. */
	double eagain_share;
	/* How many operations have a latency. */
	uint64_t latency_count;
	/* Percentiles of the latencies, in ns. */
	uint64_t p50;
	uint64_t p99;
	/* How many operations were pending at the later sample. */
	uint64_t pending;
	/* In ns. */
	uint64_t oldest_pending_age;
};

struct rates {
	struct rate *rows;
	/* One row for each kind that is in use. */
	struct rate sums[EFA_TP_COUNTERS_KINDS];
	size_t count, sum_count;
};

/*
 * `span` is the time between the samples, in ns. It is used for a process that is new since
 * `before`.
 */
void rates_compute(struct rates *rates, const struct job_sample *before,
		   const struct job_sample *now, uint64_t span, enum sort_key sort_key);
void rates_free(struct rates *rates);

#endif /* TOP_RATES_H */
