/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* `efa-trace top`: a running job's counters, again and again. */

#ifndef TOP_TOP_H
#define TOP_TOP_H

#include "top/screen.h"

/* Beside those of enum format. */
#define FORMAT_PROMETHEUS (FORMAT_JSON + 1)

struct top_options {
	const char *directory, *output;
	/* One of the formats; an enum sort_key. */
	unsigned int format, sort_key;
	/* How many times; with 0, until the job ends. */
	unsigned int count;
	uint64_t interval;
};

/* Returns the exit status. */
int top_run(const struct top_options *options);

#endif /* TOP_TOP_H */
