/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Sums over time, for each of any number of things. They get coarser as the things get more. */

#ifndef VIEW_SERIES_H
#define VIEW_SERIES_H

#include "output/format/json.h"

/* Times are in ns from the page's beginning. */
struct series {
	int64_t span, width;
	/* Each has the bins from its first value to its last. */
	struct series_strip {
		double *bins;
		uint32_t first, count;
	} * strips;
	size_t count, bins;
};

struct series series_over(int64_t span);

void series_add(struct series *series, size_t index, int64_t time, double value);

/* Divides `value` evenly over that time. What lies outside the span is left out. */
void series_spread(struct series *series, size_t index, int64_t begin, int64_t end, double value);

/* Frees `part`. The result does not depend on how the values were divided among parts. */
void series_merge(struct series *series, struct series *part);

/* Frees it. */
void series_put(struct series *series, const char *key, struct json *out);

#endif /* VIEW_SERIES_H */
