/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What happened between two samples: a row for each source and kind. */

#ifndef TOP_RATES_H
#define TOP_RATES_H

#include "top/sample.h"

enum rates_order {
	SORT_RANK,
	SORT_BYTES,
	SORT_LATENCY,
	SORT_OLDEST,
	SORT_ERRORS,
	SORTS
};

struct rate {
	/* NULL for the sum of all of a kind. */
	const struct source *source;
	unsigned int kind;
	/* Since the start. */
	uint64_t count, bytes, errors;
	/* Between the samples. `again` is the share of the time that went to -FI_EAGAIN. */
	double ops_per_s, bytes_per_s, again;
	uint64_t timed, p50, p99;
	/* Now. */
	uint64_t pending, oldest;
};

struct rates {
	struct rate *each, sums[EFA_TP_COUNTERS_KINDS];
	size_t count, sum_count;
};

/* `span` is the time between the samples, for a process that has come since the first. */
void rates_make(struct rates *rates, const struct sample *before, const struct sample *now,
		uint64_t span, enum rates_order order);
void rates_free(struct rates *rates);

#endif /* TOP_RATES_H */
