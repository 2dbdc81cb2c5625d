/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The columns and the picture of a distribution of times. */

#ifndef TABLES_DURATIONS_H
#define TABLES_DURATIONS_H

#include "base/histogram.h"
#include "output/format/printer.h"

/* clang-format off */
#define DURATION_COLUMNS \
	{ "count", COLUMN_PLAIN }, { "min_ns", COLUMN_DURATION }, { "mean_ns", COLUMN_DURATION }, \
	{ "p50_ns", COLUMN_DURATION }, { "p90_ns", COLUMN_DURATION }, { "p99_ns", COLUMN_DURATION }, \
	{ "p999_ns", COLUMN_DURATION }, { "max_ns", COLUMN_DURATION }, { "sum_ns", COLUMN_DURATION }
/* clang-format on */
#define DURATION_CELLS 9

/* With none, all but the count and the sum have no value. */
void duration_cells(const struct histogram *durations, struct ctf_value cells[DURATION_CELLS]);

/* A bar for each power of two, on stdout. */
void durations_draw(const struct histogram *durations);

#endif /* TABLES_DURATIONS_H */
