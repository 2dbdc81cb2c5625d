/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A value's row is its sign and exponent as a double. Its bucket is the first bits after those. */

#include "config.h"

#include "base/histogram.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/memory.h"

#define SIGN (UINT64_C(1) << 63)
#define FRACTION_BITS 52

/* Returns the bits of a double, changed so that they ascend with its value. */
static uint64_t ordered_bits(double value)
{
	uint64_t bits;

	memcpy(&bits, &value, sizeof(bits));
	return bits & SIGN ? ~bits : bits | SIGN;
}

static double from_ordered_bits(uint64_t bits)
{
	double value;

	bits = bits & SIGN ? bits & ~SIGN : ~bits;
	memcpy(&value, &bits, sizeof(value));
	return value;
}

static size_t buckets_per_row(const struct histogram *histogram)
{
	return (size_t)1 << histogram->precision;
}

static uint64_t *row_at(const struct histogram *histogram, size_t row)
{
	return histogram->words + row * HISTOGRAM_ROW_WORDS(histogram->precision);
}

static uint64_t key_at(const struct histogram *histogram, size_t row)
{
	return *row_at(histogram, row);
}

static uint64_t *buckets_at(const struct histogram *histogram, size_t row)
{
	return row_at(histogram, row) + 1;
}

static size_t bucket_index(const struct histogram *histogram, uint64_t bits)
{
	return (bits >> (FRACTION_BITS - histogram->precision)) & (buckets_per_row(histogram) - 1);
}

/* Sets `latest_row` to the row with this key, or to where it belongs. Returns whether it exists. */
static inline bool find_row(struct histogram *histogram, uint64_t key)
{
	size_t count = histogram->row_count, row = histogram->latest_row;
	/* Rows are mostly consecutive. */
	size_t guess = row < count ? row + (key - key_at(histogram, row)) : count;

	if (guess < count && key_at(histogram, guess) == key) {
		histogram->latest_row = guess;
		return true;
	}
	while (row && key_at(histogram, row - 1) >= key)
		row--;
	while (row < count && key_at(histogram, row) < key)
		row++;
	histogram->latest_row = row;
	return row < count && key_at(histogram, row) == key;
}

/* Inserts an empty row at `latest_row`. */
static void insert_row(struct histogram *histogram, uint64_t key)
{
	size_t size = HISTOGRAM_ROW_WORDS(histogram->precision) * sizeof(uint64_t);
	size_t row = histogram->latest_row;

	if (histogram->row_count == histogram->row_capacity)
		histogram->words = memory_resize(histogram->words, ++histogram->row_capacity, size);
	memmove(row_at(histogram, row + 1), row_at(histogram, row),
		(histogram->row_count++ - row) * size);
	memset(row_at(histogram, row), 0, size);
	*row_at(histogram, row) = key;
}

/* Returns the buckets of the row with this key, and adds the row if it is absent. */
static inline uint64_t *get_buckets(struct histogram *histogram, uint64_t key)
{
	if (!find_row(histogram, key))
		insert_row(histogram, key);
	return buckets_at(histogram, histogram->latest_row);
}

static inline void add_values(struct histogram *histogram, unsigned int precision, double value,
			      uint64_t count)
{
	uint64_t bits = ordered_bits(value);

	histogram->precision = precision;
	get_buckets(histogram, bits >> FRACTION_BITS)[bucket_index(histogram, bits)] += count;
	histogram->count += count;
}

void histogram_add(struct histogram *histogram, int64_t value)
{
	if (!histogram->count || value < histogram->min)
		histogram->min = value;
	if (!histogram->count || value > histogram->max)
		histogram->max = value;
	histogram->sum += value;
	add_values(histogram, HISTOGRAM_PRECISION, (double)value, 1);
}

void histogram_add_real(struct histogram *histogram, double value)
{
	add_values(histogram, HISTOGRAM_PRECISION, value, 1);
}

void histogram_add_bucket(struct histogram *histogram, unsigned int precision, uint64_t value,
			  uint64_t count)
{
	histogram->is_from_buckets = true;
	if (count)
		add_values(histogram, precision, (double)value, count);
}

uint64_t histogram_bucket_count(struct histogram *histogram, uint64_t value)
{
	uint64_t bits = ordered_bits((double)value);

	if (!find_row(histogram, bits >> FRACTION_BITS))
		return 0;
	return buckets_at(histogram, histogram->latest_row)[bucket_index(histogram, bits)];
}

/* `other` must not have the lower precision. */
static void add_rows(struct histogram *histogram, const struct histogram *other)
{
	unsigned int shift = other->precision - histogram->precision;

	for (size_t row = 0; row < other->row_count; row++) {
		uint64_t *buckets = get_buckets(histogram, key_at(other, row));

		for (size_t i = 0; i < buckets_per_row(other); i++)
			buckets[i >> shift] += buckets_at(other, row)[i];
	}
}

static void lower_precision(struct histogram *histogram, unsigned int precision)
{
	struct histogram old = *histogram;

	histogram->words = NULL;
	histogram->row_count = histogram->row_capacity = histogram->latest_row = 0;
	histogram->precision = precision;
	add_rows(histogram, &old);
	free(old.words);
}

void histogram_merge(struct histogram *histogram, const struct histogram *other)
{
	if (!other->count)
		return;
	if (!histogram->row_count)
		histogram->precision = other->precision;
	else if (other->precision < histogram->precision)
		lower_precision(histogram, other->precision);
	add_rows(histogram, other);
	histogram->min = histogram->count ? MIN(histogram->min, other->min) : other->min;
	histogram->max = histogram->count ? MAX(histogram->max, other->max) : other->max;
	histogram->sum += other->sum;
	histogram->count += other->count;
	histogram->is_from_buckets |= other->is_from_buckets;
}

void histogram_pack_pointers(struct packer *packer, struct histogram *histogram)
{
	pack_array(packer, histogram->words,
		   histogram->row_count * HISTOGRAM_ROW_WORDS(histogram->precision));
}

void histogram_pack(struct packer *packer, struct histogram *histogram)
{
	struct histogram other = *histogram;

	pack_value(packer, other);
	histogram_pack_pointers(packer, &other);
	if (is_unpacking(packer))
		histogram_merge(histogram, &other);
}

void histogram_free(struct histogram *histogram)
{
	free(histogram->words);
	*histogram = (struct histogram){ 0 };
}

/* It computes in millionths of a percent, since 0.07 * 100 is over 7 in floating point. */
uint64_t percentile_rank(uint64_t count, double percent)
{
	uint64_t rank = ((unsigned __int128)count * llround(percent * 1e6) + 99999999) / 100000000;

	return MAX(rank, 1);
}

int64_t histogram_mean(const struct histogram *histogram)
{
	return histogram->sum / (__int128)histogram->count;
}

/* Returns the ordered bits of a bucket's start. */
static uint64_t bucket_start(const struct histogram *histogram, size_t row, size_t bucket)
{
	return key_at(histogram, row) << FRACTION_BITS |
	       (uint64_t)bucket << (FRACTION_BITS - histogram->precision);
}

static double bucket_middle(const struct histogram *histogram, uint64_t start)
{
	uint64_t half = UINT64_C(1) << (FRACTION_BITS - histogram->precision - 1);
	double middle = from_ordered_bits(start | half);

	/* The bucket of 0 would have a middle just above 0. */
	return fabs(middle) < 1e-300 ? 0 : middle;
}

/* Returns the start of the bucket that has the value with this rank, or else of the last bucket. */
static uint64_t find_rank(const struct histogram *histogram, uint64_t rank)
{
	uint64_t start = 0;

	for (size_t row = 0; row < histogram->row_count; row++) {
		const uint64_t *buckets = buckets_at(histogram, row);

		for (size_t i = 0; i < buckets_per_row(histogram); i++) {
			if (!buckets[i])
				continue;
			start = bucket_start(histogram, row, i);
			if (rank <= buckets[i])
				return start;
			rank -= buckets[i];
		}
	}
	return start;
}

static int64_t clamp_to_extremes(const struct histogram *histogram, double value)
{
	if (value >= (double)histogram->max)
		return histogram->max;
	return value <= (double)histogram->min ? histogram->min : (int64_t)value;
}

double histogram_real_at(const struct histogram *histogram, uint64_t rank)
{
	return bucket_middle(histogram, find_rank(histogram, rank));
}

int64_t histogram_at(const struct histogram *histogram, uint64_t rank)
{
	if (!histogram->is_from_buckets && (rank == 1 || rank == histogram->count))
		return rank == 1 ? histogram->min : histogram->max;
	return clamp_to_extremes(histogram, histogram_real_at(histogram, rank));
}

int64_t histogram_percentile(const struct histogram *histogram, double percent)
{
	return histogram_at(histogram, percentile_rank(histogram->count, percent));
}

int64_t histogram_error_at(const struct histogram *histogram, uint64_t rank)
{
	uint64_t start = find_rank(histogram, rank);

	return (int64_t)(bucket_middle(histogram, start) - from_ordered_bits(start));
}

double histogram_sum_of_least(const struct histogram *histogram, uint64_t count)
{
	double sum = 0;

	for (size_t row = 0; row < histogram->row_count; row++) {
		for (size_t i = 0; i < buckets_per_row(histogram); i++) {
			uint64_t used = MIN(buckets_at(histogram, row)[i], count);
			double middle = bucket_middle(histogram, bucket_start(histogram, row, i));

			sum += (double)used * (double)clamp_to_extremes(histogram, middle);
			count -= used;
		}
	}
	return sum;
}

double histogram_row_start(const struct histogram *histogram, size_t row)
{
	return from_ordered_bits(bucket_start(histogram, row, 0));
}

uint64_t histogram_row_total(const struct histogram *histogram, size_t row)
{
	uint64_t total = 0;

	for (size_t i = 0; i < buckets_per_row(histogram); i++)
		total += buckets_at(histogram, row)[i];
	return total;
}
