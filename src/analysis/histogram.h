/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The distribution of any number of values, in little memory. */

#ifndef ANALYSIS_HISTOGRAM_H
#define ANALYSIS_HISTOGRAM_H

#include <stddef.h>
#include <stdint.h>

#include "base/pack.h"

/* Each power of two has so many buckets. A bucket's middle is within 0.4% of all in it. */
#define HISTOGRAM_BUCKETS 128
#define HISTOGRAM_ERROR (0.5 / HISTOGRAM_BUCKETS)

/* Starts as all zeros. */
struct histogram {
	uint64_t count;
	double min, max;
	/* Only the powers of two that have values, in rising order. */
	struct histogram_row {
		uint64_t key, count;
		uint64_t *buckets;
	} * rows;
	size_t row_count, latest_row;
};

void histogram_add(struct histogram *histogram, double value);

/* Returns the place, from 1, of the least value that `percent` of all do not exceed. */
uint64_t percentile_rank(uint64_t count, double percent);

/* Estimates that value. There must be some. */
double histogram_percentile(const struct histogram *histogram, double percent);

/* The least value that the row can hold, if it is of positive ones. */
double histogram_row_start(const struct histogram_row *row);

void histogram_free(struct histogram *histogram);

/* Times in ns. The sum, the least and the greatest are exact. Starts as all zeros. */
struct durations {
	struct histogram histogram;
	__int128 sum;
	int64_t min, max;
};

void durations_add(struct durations *durations, int64_t ns);

void durations_merge(struct durations *durations, const struct durations *other);

/* Carries what it points to, once it has been copied. What is read is in the wire's arena. */
void durations_pack_pointers(struct packer *packer, struct durations *durations);
/* Carries all of it, and merges what is read. */
void durations_pack(struct packer *packer, struct durations *durations);

/* There must be some. Below 256 ns, a percentile is exact. */
int64_t durations_mean(const struct durations *durations);
int64_t durations_percentile(const struct durations *durations, double percent);

#endif /* ANALYSIS_HISTOGRAM_H */
