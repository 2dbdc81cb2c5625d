/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Statistics as cells, and as bars. */

#include "config.h"

#include "output/tables/durations.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <sys/param.h>

#define BAR "########################################"

void duration_cells(const struct histogram *durations, struct ctf_value cells[DURATION_CELLS])
{
	static const double percents[] = { 50, 90, 99, 99.9 };
	struct ctf_value *cell = memset(cells, 0, DURATION_CELLS * sizeof(*cells));

	*cell++ = value_unsigned(durations->count);
	cells[DURATION_CELLS - 1] = value_signed(MAX(MIN(durations->sum, INT64_MAX), INT64_MIN));
	if (!durations->count)
		return;
	*cell++ = value_signed(durations->min);
	*cell++ = value_signed(histogram_mean(durations));
	for (size_t i = 0; i < COUNT_OF(percents); i++)
		*cell++ = value_signed(histogram_percentile(durations, percents[i]));
	*cell = value_signed(durations->max);
}

/* Bin 0 has all times below 1 ns, and bin n has those from 2^(n - 1) ns. */
static int bin_of(const struct histogram *histogram, size_t row)
{
	double start = histogram_row_start(histogram, row);

	return start < 1 ? 0 : start >= 0x1p62 ? 63 : 64 - __builtin_clzll((uint64_t)start);
}

void durations_draw(const struct histogram *histogram)
{
	uint64_t bins[64] = { 0 }, most = 1;

	if (!histogram->count)
		return;
	for (size_t row = 0; row < histogram->row_count; row++) {
		int bin = bin_of(histogram, row);

		bins[bin] += histogram_row_total(histogram, row);
		most = MAX(most, bins[bin]);
	}
	for (int bin = bin_of(histogram, 0); bin <= bin_of(histogram, histogram->row_count - 1);
	     bin++) {
		/* The width is rounded up, so that a single outlier shows. */
		int width = (bins[bin] * strlen(BAR) + most - 1) / most;

		printf("from %8s  %10" PRIu64 "%s%.*s\n",
		       duration_text((int64_t)ldexp(0.5, bin)).text, bins[bin], width ? "  " : "",
		       width, BAR);
	}
}
