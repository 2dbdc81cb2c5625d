/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* When a series has too many bins, each two neighbours are merged into one. */

#include "config.h"

#include "view/series.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "view/page_json.h"

/* The most bins in one strip, and in all strips of a series together. */
#define STRIP_BINS 4096
#define SERIES_BINS 150000

struct series series_over(int64_t span)
{
	return (struct series){ span, .width = span / STRIP_BINS + 1 };
}

static void widen(struct series *series, struct series_strip *strip, uint32_t first, uint32_t last)
{
	uint32_t begin = strip->count ? MIN(first, strip->first) : first;
	uint32_t count = MAX(last + 1, strip->first + strip->count) - begin;
	double *bins = memory_zalloc(count, sizeof(*bins));

	if (strip->count)
		memcpy(bins + (strip->first - begin), strip->bins, strip->count * sizeof(*bins));
	free(strip->bins);
	series->bins += count - strip->count;
	*strip = (struct series_strip){ bins, begin, count };
}

/* Returns the address of the bin `first`. The bins up to `last` follow it. */
static inline double *bins_of(struct series *series, size_t index, uint32_t first, uint32_t last)
{
	struct series_strip *strip;

	if (index >= series->count) {
		size_t count = MAX(index + 1, series->count + series->count / 2);

		series->strips = memory_resize(series->strips, count, sizeof(*strip));
		memset(series->strips + series->count, 0, (count - series->count) * sizeof(*strip));
		series->count = count;
	}
	strip = &series->strips[index];
	if (first < strip->first || last >= strip->first + strip->count)
		widen(series, strip, first, last);
	return strip->bins + (first - strip->first);
}

/* Adds the bins of `part` to `series`, whose bins must be at least as wide. Frees `part`. */
static void add_bins(struct series *series, struct series *part)
{
	uint32_t factor = series->width / part->width;

	for (size_t index = 0; index < part->count; index++) {
		const struct series_strip *strip = &part->strips[index];
		uint32_t first = strip->first / factor;
		double *bins = strip->count ? bins_of(series, index, first,
						      (strip->first + strip->count - 1) / factor) :
					      NULL;

		for (uint32_t i = 0; i < strip->count; i++)
			bins[(strip->first + i) / factor - first] += strip->bins[i];
		free(strip->bins);
	}
	free(part->strips);
}

static void coarsen(struct series *series, int64_t width)
{
	struct series fine = *series;

	series->width = width;
	series->strips = NULL;
	series->count = series->bins = 0;
	add_bins(series, &fine);
}

static inline void keep_small(struct series *series)
{
	while (series->bins > SERIES_BINS && series->width <= series->span / 2)
		coarsen(series, 2 * series->width);
}

void series_add(struct series *series, size_t index, int64_t time, double value)
{
	uint32_t bin = MIN(MAX(time, 0), series->span) / series->width;

	*bins_of(series, index, bin, bin) += value;
	keep_small(series);
}

void series_spread(struct series *series, size_t index, int64_t begin, int64_t end, double value)
{
	int64_t width = series->width, from = MAX(begin, 0), to = MIN(end, series->span);
	double *bin;

	if (end <= begin)
		return series_add(series, index, begin, value);
	if (to <= from)
		return;
	bin = bins_of(series, index, from / width, (to - 1) / width);
	for (int64_t next; from < to; from = next) {
		next = MIN(from - from % width + width, to);
		*bin++ += value * (double)(next - from) / (double)(end - begin);
	}
	keep_small(series);
}

void series_merge(struct series *series, struct series *part)
{
	if (part->width > series->width)
		coarsen(series, part->width);
	add_bins(series, part);
	keep_small(series);
}

/*
 * A strip is written as the number of its first bin, and then its values. Those are rounded to
 * integers in such a way that their sum stays right.
 */
void series_put(struct series *series, const char *key, struct json *out)
{
	json_key(out, key);
	json_begin_object(out);
	json_member(out, "width", value_signed(series->width));
	json_key(out, "strips");
	json_begin_array(out);
	while (series->count && !series->strips[series->count - 1].count)
		series->count--;
	for_each(strip, series->strips, series->count) {
		double remainder = 0;

		json_begin_array(out);
		CELLS(out, value_unsigned(strip->first));
		for_each(bin, strip->bins, strip->count) {
			double whole = round(*bin + remainder);

			remainder += *bin - whole;
			CELLS(out, value_signed((int64_t)fmax(fmin(whole, 0x1p62), -0x1p62)));
		}
		json_end_array(out);
		free(strip->bins);
	}
	json_end_array(out);
	json_end_object(out);
	free(series->strips);
}
