/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Computes what happened between two samples: a row for each source, or each source and kind. */

#ifndef TOP_RATES_H
#define TOP_RATES_H

#include "top/sample.h"

enum sort_key {
	SORT_RANK,
	SORT_BYTES,
	SORT_LATENCY,
	SORT_OLDEST,
	SORT_ERRORS,
	SORT_IDLE,
	SORT_UNPOLLED,
	SORT_KEY_COUNT
};

/* It sorts as the longest time of all. */
#define NO_COMPLETION UINT64_MAX

struct rate {
	/* NULL in a row that sums all sources. */
	const struct stats_source *source;
	/* A kind of operation, or ALL_KINDS. */
	unsigned int kind;
	/* Totals since the job started. */
	uint64_t count, bytes, errors;
	/* The members from here to `p99` cover the time between the samples. */
	double ops_per_s;
	double bytes_per_s, out_bytes_per_s, in_bytes_per_s;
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
	/* How many receives were standing buffers then. They are not among `pending`. */
	uint64_t standing;
	/* The members from here on are not set in a sum. */
	/* The time since the source's last completion, in ns, or NO_COMPLETION. */
	uint64_t idle;
	/* Whether there was an error, and the codes of the latest. */
	bool has_error;
	int32_t error_status, error_vendor;
};

struct rates {
	struct rate *rows;
	/* One row for each kind that is in use, or one for ALL_KINDS. */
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
