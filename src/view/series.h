/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Sums values in bins of time, for any number of things such as NICs or threads. The bins get wider
 * as the things get more numerous.
 */

#ifndef VIEW_SERIES_H
#define VIEW_SERIES_H

#include "output/format/json.h"

/* Times are in ns from the page's beginning. */
struct series {
	/* The length of the page, and of one bin. */
	int64_t span, width;
	/*
	 * One for each thing, by its index. It has the bins from the thing's first value to its
	 * last.
	 */
	struct series_strip {
		double *bins;
		uint32_t first, count;
	} * strips;
	/* The number of strips, and of the bins in all of them. */
	size_t count, bins;
};

struct series series_over(int64_t span);

void series_add(struct series *series, size_t index, int64_t time, double value);

/* Divides `value` evenly over that time. What lies outside the span is left out. */
void series_spread(struct series *series, size_t index, int64_t begin, int64_t end, double value);

/* Frees `part`. The result does not depend on how the values were divided among the parts. */
void series_merge(struct series *series, struct series *part);

/* Writes the series, and frees it. */
void series_put(struct series *series, const char *key, struct json *out);

#endif /* VIEW_SERIES_H */
