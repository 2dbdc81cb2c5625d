/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What a page is to show, and what became of it. */

#ifndef VIEW_OPTIONS_H
#define VIEW_OPTIONS_H

#include "filter/filter.h"

/* The default size of a page. */
#define VIEW_SIZE (12 << 20)
/* The page's data is one JavaScript string, which can have at most 512 MiB. */
#define VIEW_SIZE_MAX (400 << 20)

struct view {
	struct ctf_reading *reading;
	/*
	 * The values of --where and --event, or NULL. They apply only to the views of raw events.
	 */
	const struct filter *filter;
	const char *events;
	/* Whether the list `ranks` has a rank. Both are NULL without --ranks. */
	bool (*has_rank)(const char *ranks, int rank);
	const char *ranks;
	/* The trace's directory. */
	const char *directory;
	/* The time of the trace's first event, which the page shows as 0. */
	int64_t zero;
	/* In bytes. The detail gets what the summaries leave of it. */
	uint64_t max_size;

	/* view_write() sets the rest. */

	/* The size of the file, in bytes. */
	uint64_t size;
	/* No detail had to be left out. */
	bool is_whole;
	/* The job ran on the software device. */
	bool is_software;
};

#endif /* VIEW_OPTIONS_H */
