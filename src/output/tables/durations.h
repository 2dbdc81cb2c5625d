/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The columns that describe a histogram of durations. Several tables have them. */

#ifndef TABLES_DURATIONS_H
#define TABLES_DURATIONS_H

#include <sys/param.h>

#include "base/histogram.h"
#include "output/tables/cells.h"

static inline struct ctf_value value_of_mean(const struct histogram *times)
{
	return times->count ? value_signed(histogram_mean(times)) : (struct ctf_value){ 0 };
}

static inline struct ctf_value value_of_percentile(const struct histogram *times, double percent)
{
	return times->count ? value_signed(histogram_percentile(times, percent)) :
			      (struct ctf_value){ 0 };
}

static inline struct ctf_value value_of_sum(const struct histogram *times)
{
	return value_signed(MAX(MIN(times->sum, INT64_MAX), INT64_MIN));
}

/*
 * `times` points to a histogram. For the descriptions, `what` is a string literal that names one of
 * its values, and `if_empty` is one that ends the sentence.
 */
/* clang-format off */
#define DURATION_COLUMNS(COLUMN, times, what, if_empty) \
	COLUMN(min_ns, DURATION, value_if((times)->count, value_signed((times)->min)), \
	       "The least " what ", in ns" if_empty) \
	COLUMN(mean_ns, DURATION, value_of_mean(times), \
	       "The mean " what ", in ns" if_empty) \
	COLUMN(p50_ns, DURATION, value_of_percentile(times, 50), \
	       "The median " what ", in ns, within 0.4%" if_empty) \
	COLUMN(p90_ns, DURATION, value_of_percentile(times, 90), \
	       "The 90th percentile of the " what ", in ns, within 0.4%" if_empty) \
	COLUMN(p99_ns, DURATION, value_of_percentile(times, 99), \
	       "The 99th percentile of the " what ", in ns, within 0.4%" if_empty) \
	COLUMN(p999_ns, DURATION, value_of_percentile(times, 99.9), \
	       "The 99.9th percentile of the " what ", in ns, within 0.4%" if_empty) \
	COLUMN(max_ns, DURATION, value_if((times)->count, value_signed((times)->max)), \
	       "The greatest " what ", in ns" if_empty) \
	COLUMN(sum_ns, DURATION, value_of_sum(times), \
	       "The total " what ", in ns.")
/* clang-format on */

#endif /* TABLES_DURATIONS_H */
