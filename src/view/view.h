/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A trace as one HTML file. docs/view.md says what it holds. */

#ifndef VIEW_VIEW_H
#define VIEW_VIEW_H

#include "filter/filter.h"

#define VIEW_SIZE (12 << 20)
/* The data is one string, and those of JavaScript end at 512 MiB. */
#define VIEW_SIZE_MAX (400 << 20)

struct view {
	struct ctf_reading *reading;
	/* --where and --event, or NULL. They choose only among the events themselves. */
	const struct filter *filter;
	const char *events;
	/* NULL for all. */
	bool (*has_rank)(const char *ranks, int rank);
	const char *ranks;
	/* The trace's directory; its first event, from which the page counts time. */
	const char *directory;
	int64_t zero;
	/* The detail gets what the summaries leave of this. */
	uint64_t max_size;

	/* Once it is written. */
	uint64_t size;
	bool is_whole, is_software;
};

bool view_write(struct view *view, const char *path, struct errmsg *errmsg);

#endif /* VIEW_VIEW_H */
