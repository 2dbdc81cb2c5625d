/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A log-linear histogram: the distribution of any number of values, in little memory.
 *
 * Each power of two that has values is one "row" of 2^precision equal buckets. Single values are
 * added with HISTOGRAM_PRECISION. A trace's counters bring their own buckets, which are coarser.
 */

#ifndef BASE_HISTOGRAM_H
#define BASE_HISTOGRAM_H

#include <stddef.h>
#include <stdint.h>

#include "base/pack.h"

#define HISTOGRAM_PRECISION 7
/* At that precision, the greatest relative distance of a value from its bucket's middle: 0.4%. */
#define HISTOGRAM_ERROR (0.5 / (1 << HISTOGRAM_PRECISION))

/* A row is stored as a key that identifies its power of two, and then its buckets. */
#define HISTOGRAM_ROW_WORDS(precision) (1 + ((size_t)1 << (precision)))

/* Zero-initialise before use. */
struct histogram {
	/* The exact sum of the values. */
	__int128 sum;
	uint64_t count;
	/* The least and the greatest value, if `count` is not 0. */
	int64_t min, max;
	/* The rows, in ascending order. */
	uint64_t *words;
	uint16_t row_count;
	/* How many rows fit in `words`. If no more can come, the caller may supply that memory. */
	uint16_t row_capacity;
	/* The row that was used last, where the next search starts. */
	uint16_t latest_row;
	uint8_t precision;
	/*
	 * It was filled by bucket. `min` and `max` are then only bounds, which no value need reach.
	 */
	bool is_from_buckets;
};

void histogram_add(struct histogram *histogram, int64_t value);

/* Leaves `sum`, `min` and `max` alone, so read the result only with histogram_real_at(). */
void histogram_add_real(struct histogram *histogram, double value);

/*
 * Adds `count` values to the bucket that contains `value`. All calls must give the same precision.
 * The caller sets `sum`, `min` and `max`.
 */
void histogram_add_bucket(struct histogram *histogram, unsigned int precision, uint64_t value,
			  uint64_t count);

/* Returns how many values are in the bucket that contains `value`. */
uint64_t histogram_bucket_count(struct histogram *histogram, uint64_t value);

/* If the precisions differ, the result has the lower one. */
void histogram_merge(struct histogram *histogram, const struct histogram *other);

/* Packs the rows. Call it after pack_value(). Unpacked rows belong to the packer's arena. */
void histogram_pack_pointers(struct packer *packer, struct histogram *histogram);

/* Packs the whole histogram. Unpacking merges the other rank's into it. */
void histogram_pack(struct packer *packer, struct histogram *histogram);

void histogram_free(struct histogram *histogram);

/*
 * Returns the nearest rank, from 1: that of the least value which `percent` of all do not exceed.
 */
uint64_t percentile_rank(uint64_t count, double percent);

/* The functions from here on need a histogram that is not empty. */

int64_t histogram_mean(const struct histogram *histogram);

/* Estimates the value with a rank, from 1. At HISTOGRAM_PRECISION, it is exact below 256. */
int64_t histogram_at(const struct histogram *histogram, uint64_t rank);
int64_t histogram_percentile(const struct histogram *histogram, double percent);

/* Returns the middle of the bucket that has the value with this rank. */
double histogram_real_at(const struct histogram *histogram, uint64_t rank);

/* Returns half the width of that bucket, which is how far histogram_at() may be off. */
int64_t histogram_error_at(const struct histogram *histogram, uint64_t rank);

/* Estimates the sum of the `count` least values. */
double histogram_sum_of_least(const struct histogram *histogram, uint64_t count);

/* For drawing. `row` is below `row_count`. The start is the least value that the row can hold. */
double histogram_row_start(const struct histogram *histogram, size_t row);
uint64_t histogram_row_total(const struct histogram *histogram, size_t row);

#endif /* BASE_HISTOGRAM_H */
