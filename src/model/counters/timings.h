/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The times of some operations, from call to completion, in the buckets that counters have. */

#ifndef COUNTERS_TIMINGS_H
#define COUNTERS_TIMINGS_H

#include "base/pack.h"

/* Each power of two has at most 2 to the power of this buckets, and all end at 2^40 ns. */
#define TIMINGS_PRECISION_MAX 3
#define TIMINGS_BUCKETS(precision) ((41U - (precision)) << (precision))

/* Starts as all zeros. Times are in ns. */
struct timings {
	uint64_t count;
	__int128 sum;
	/* No time lies outside these. Of a difference of readings, none need reach them. */
	int64_t min, max;
	/* It has `length` buckets, from the number `first` on. */
	uint64_t *buckets;
	uint16_t first, length;
	uint8_t precision;
};

/* Where their precisions differ, the result has the lesser. */
void timings_merge(struct timings *sum, const struct timings *part);

/* The middle of the bucket with the `place`-th shortest, from 1; and how far that may be off. */
int64_t timings_at(const struct timings *timings, uint64_t place);
int64_t timings_error_at(const struct timings *timings, uint64_t place);

/* Estimates the sum of all but the `longest`. */
int64_t timings_sum_without(const struct timings *timings, uint64_t longest);

/* Carries what it points to, once it has been copied. What is read is in the wire's arena. */
static inline void timings_pack_pointers(struct packer *packer, struct timings *timings)
{
	pack_array(packer, timings->buckets, timings->length);
}

void timings_free(struct timings *timings);

#endif /* COUNTERS_TIMINGS_H */
