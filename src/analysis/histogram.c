/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A value's bucket is the sign, the exponent and the first 7 bits of it as a double. */

#include "config.h"

#include "analysis/histogram.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/text.h"

#define SIGN (UINT64_C(1) << 63)
#define ROW_SHIFT 52
#define BUCKET_SHIFT 45

/* These rise with the value. */
static uint64_t bits_of(double value)
{
	uint64_t bits;

	memcpy(&bits, &value, sizeof(bits));
	return bits & SIGN ? ~bits : bits | SIGN;
}

static double value_of(uint64_t bits)
{
	double value;

	bits = bits & SIGN ? bits & ~SIGN : ~bits;
	memcpy(&value, &bits, sizeof(value));
	return value;
}

static struct histogram_row *row_of(struct histogram *histogram, uint64_t key)
{
	size_t at = histogram->latest_row, count = histogram->row_count;
	/* Rows mostly have no gaps between them. */
	size_t guess = count ? at + (key - histogram->rows[at].key) : 0;

	if (guess < count && histogram->rows[guess].key == key)
		return &histogram->rows[histogram->latest_row = guess];
	while (at && histogram->rows[at - 1].key >= key)
		at--;
	while (at < count && histogram->rows[at].key < key)
		at++;
	if (at == count || histogram->rows[at].key != key) {
		histogram->rows = memory_resize(histogram->rows, ++histogram->row_count,
						sizeof(*histogram->rows));
		memmove(&histogram->rows[at + 1], &histogram->rows[at],
			(count - at) * sizeof(*histogram->rows));
		histogram->rows[at] = (struct histogram_row){
			key, 0, memory_zalloc(HISTOGRAM_BUCKETS, sizeof(uint64_t))
		};
	}
	histogram->latest_row = at;
	return &histogram->rows[at];
}

void histogram_add(struct histogram *histogram, double value)
{
	uint64_t bits = bits_of(value);
	struct histogram_row *row = row_of(histogram, bits >> ROW_SHIFT);

	row->count++;
	row->buckets[(bits >> BUCKET_SHIFT) % HISTOGRAM_BUCKETS]++;
	if (!histogram->count || value < histogram->min)
		histogram->min = value;
	if (!histogram->count++ || value > histogram->max)
		histogram->max = value;
}

/* In millionths of a percent, since 0.07 * 100 is over 7 in floating point. */
uint64_t percentile_rank(uint64_t count, double percent)
{
	uint64_t rank = ((unsigned __int128)count * llround(percent * 1e6) + 99999999) / 100000000;

	return MAX(rank, 1);
}

double histogram_percentile(const struct histogram *histogram, double percent)
{
	uint64_t rank = percentile_rank(histogram->count, percent), bucket = 0;
	const struct histogram_row *row = histogram->rows;
	double middle;

	if (rank == 1 || rank == histogram->count)
		return rank == 1 ? histogram->min : histogram->max;
	for (; rank > row->count; row++)
		rank -= row->count;
	for (; rank > row->buckets[bucket]; bucket++)
		rank -= row->buckets[bucket];
	middle = value_of(row->key << ROW_SHIFT | (2 * bucket + 1) << (BUCKET_SHIFT - 1));
	/* The bucket of 0 has a middle above it. */
	return fabs(middle) < 1e-300 ? 0 : fmax(histogram->min, fmin(middle, histogram->max));
}

double histogram_row_start(const struct histogram_row *row)
{
	return value_of(row->key << ROW_SHIFT);
}

void histogram_free(struct histogram *histogram)
{
	for (size_t i = 0; i < histogram->row_count; i++)
		free(histogram->rows[i].buckets);
	free(histogram->rows);
}

void durations_add(struct durations *durations, int64_t ns)
{
	if (!durations->histogram.count || ns < durations->min)
		durations->min = ns;
	if (!durations->histogram.count || ns > durations->max)
		durations->max = ns;
	durations->sum += ns;
	histogram_add(&durations->histogram, (double)ns);
}

void durations_merge(struct durations *durations, const struct durations *other)
{
	struct histogram *histogram = &durations->histogram;
	const struct histogram *theirs = &other->histogram;

	if (!theirs->count)
		return;
	durations->min = histogram->count ? MIN(durations->min, other->min) : other->min;
	durations->max = histogram->count ? MAX(durations->max, other->max) : other->max;
	durations->sum += other->sum;
	histogram->min = (double)durations->min;
	histogram->max = (double)durations->max;
	histogram->count += theirs->count;
	for_each(part, theirs->rows, theirs->row_count) {
		struct histogram_row *row = row_of(histogram, part->key);

		row->count += part->count;
		for (size_t i = 0; i < HISTOGRAM_BUCKETS; i++)
			row->buckets[i] += part->buckets[i];
	}
}

void durations_pack_pointers(struct packer *packer, struct durations *durations)
{
	struct histogram *histogram = &durations->histogram;

	pack_array(packer, histogram->rows, histogram->row_count);
	for_each(row, histogram->rows, histogram->row_count)
		pack_array(packer, row->buckets, HISTOGRAM_BUCKETS);
}

void durations_pack(struct packer *packer, struct durations *durations)
{
	struct durations part = *durations;

	pack_value(packer, part);
	durations_pack_pointers(packer, &part);
	if (is_unpacking(packer))
		durations_merge(durations, &part);
}

int64_t durations_mean(const struct durations *durations)
{
	return durations->sum / (__int128)durations->histogram.count;
}

int64_t durations_percentile(const struct durations *durations, double percent)
{
	double value = histogram_percentile(&durations->histogram, percent);

	return value >= (double)durations->max ? durations->max :
	       value <= (double)durations->min ? durations->min :
						 (int64_t)value;
}
