/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What happened between two samples: a row for each source and kind. */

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
	/* NULL for the sum of all of a kind. */
	const struct stats_source *source;
	unsigned int kind;
	/* Since the start. */
	uint64_t count, bytes, errors;
	/* Between the samples. `again` is the share of the time that went to -FI_EAGAIN. */
	double ops_per_s, bytes_per_s, eagain_share;
	uint64_t latency_count, p50, p99;
	/* Now. */
	uint64_t pending, oldest_pending_age;
};

struct rates {
	struct rate *rows, sums[EFA_TP_COUNTERS_KINDS];
	size_t count, sum_count;
};

/* `span` is the time between the samples, for a process that has come since the first. */
void rates_compute(struct rates *rates, const struct job_sample *before,
		   const struct job_sample *now, uint64_t span, enum sort_key sort_key);
void rates_free(struct rates *rates);

#endif /* TOP_RATES_H */
