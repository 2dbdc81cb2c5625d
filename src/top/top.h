/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * `efa-trace top`: shows a running job's counters at intervals. sample.c collects them, rates.c
 * compares two samples, and screen.c or prometheus.c prints the result.
 */

#ifndef TOP_TOP_H
#define TOP_TOP_H

#include "top/screen.h"

/* A further format, after those of enum format. */
#define FORMAT_PROMETHEUS (FORMAT_JSON + 1)

struct top_options {
	const char *directory;
	/* The file for FORMAT_PROMETHEUS, or NULL for stdout. */
	const char *output;
	/* An enum format, or FORMAT_PROMETHEUS. */
	unsigned int format;
	/* An enum top_rows. */
	unsigned int by;
	/* An enum sort_key. */
	unsigned int sort_key;
	/* How many updates to show. With 0, until the job ends. */
	unsigned int count;
	/* The time between updates, in ns. */
	uint64_t interval;
};

/* Returns the exit status. */
int top_run(const struct top_options *options);

#endif /* TOP_TOP_H */
