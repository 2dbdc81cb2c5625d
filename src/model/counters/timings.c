/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* docs/reference/events.md says which times a bucket has. */

#include "config.h"

#include "model/counters/timings.h"

#include <stdlib.h>
#include <sys/param.h>

#include "model/bind/time.h"

static unsigned int shift_of(unsigned int bucket, unsigned int precision)
{
	return MAX(bucket >> precision, 1) - 1;
}

static uint64_t start_of(unsigned int bucket, unsigned int precision)
{
	unsigned int shift = shift_of(bucket, precision);

	return (uint64_t)(bucket - (shift << precision)) << shift;
}

/* The bucket that holds this one at a precision that is no greater. */
static unsigned int bucket_in(const struct timings *timings, unsigned int at,
			      unsigned int precision)
{
	uint64_t start = start_of(timings->first + at, timings->precision);
	unsigned int shift = 63 - __builtin_clzll(start >> precision | 1);

	return (shift << precision) + (start >> shift);
}

static void pour(struct timings *sum, const struct timings *part)
{
	for (unsigned int i = 0; i < part->length; i++)
		sum->buckets[bucket_in(part, i, sum->precision) - sum->first] += part->buckets[i];
}

static void make_room(struct timings *sum, const struct timings *part)
{
	const struct timings *own = sum->length ? sum : part;
	unsigned int precision = MIN(own->precision, part->precision);
	unsigned int first = MIN(bucket_in(own, 0, precision), bucket_in(part, 0, precision));
	unsigned int last = MAX(bucket_in(own, own->length - 1, precision),
				bucket_in(part, part->length - 1, precision));
	struct timings old = *sum;

	if (old.precision == precision && old.first == first && old.length == last + 1 - first)
		return;
	sum->precision = precision;
	sum->first = first;
	sum->length = last + 1 - first;
	sum->buckets = memory_zalloc(sum->length, sizeof(*sum->buckets));
	pour(sum, &old);
	free(old.buckets);
}

void timings_merge(struct timings *sum, const struct timings *part)
{
	if (!part->count)
		return;
	make_room(sum, part);
	pour(sum, part);
	sum->min = sum->count ? MIN(sum->min, part->min) : part->min;
	sum->max = MAX(sum->max, part->max);
	sum->count += part->count;
	sum->sum += part->sum;
}

static unsigned int bucket_at(const struct timings *timings, uint64_t place)
{
	unsigned int at = 0;

	for (; at + 1 < timings->length && place > timings->buckets[at]; at++)
		place -= timings->buckets[at];
	return timings->first + at;
}

static int64_t half_width(const struct timings *timings, unsigned int bucket)
{
	return (INT64_C(1) << shift_of(bucket, timings->precision)) / 2;
}

static int64_t middle_of(const struct timings *timings, unsigned int bucket)
{
	int64_t middle = start_of(bucket, timings->precision) + half_width(timings, bucket);

	return MAX(MIN(middle, timings->max), timings->min);
}

int64_t timings_at(const struct timings *timings, uint64_t place)
{
	return middle_of(timings, bucket_at(timings, place));
}

int64_t timings_error_at(const struct timings *timings, uint64_t place)
{
	return half_width(timings, bucket_at(timings, place));
}

int64_t timings_sum_without(const struct timings *timings, uint64_t longest)
{
	uint64_t left = timings->count - MIN(longest, timings->count);
	double sum = 0;

	for (unsigned int i = 0; i < timings->length; i++) {
		uint64_t count = MIN(timings->buckets[i], left);

		sum += (double)count * (double)middle_of(timings, timings->first + i);
		left -= count;
	}
	return (int64_t)MIN(sum, (double)TIME_MAX);
}

void timings_free(struct timings *timings)
{
	free(timings->buckets);
	*timings = (struct timings){ 0 };
}
