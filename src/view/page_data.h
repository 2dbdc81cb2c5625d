/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What the sections of a page share while they add to its data. */

#ifndef VIEW_PAGE_DATA_H
#define VIEW_PAGE_DATA_H

#include <sys/param.h>

#include "analysis/doctor/doctor.h"
#include "analysis/message_list.h"
#include "base/parallel.h"
#include "model/clock/trace_clocks.h"
#include "view/detail_table.h"
#include "view/options.h"
#include "view/page_json.h"
#include "view/series.h"

/* The detail always gets this much, so that the slowest messages fit in the smallest page. */
#define DETAIL_BYTES_MIN (128 << 10)

struct page {
	struct view *view;
	/* The trace's directory, quoted for a shell. */
	char *directory_word;
	/* NULL unless the trace has events of libfabric. */
	struct model *model;
	/* By trace class index. Without a model, no element has a host. */
	struct trace_clock *clocks;
	/* By trace class index: its host is one of the job's, but has none of the chosen ranks. */
	bool *is_left_out;
	/* The processes that --ranks leaves out, by host and pid. */
	struct hash_table left_out;
	/* The view's range of time, widened by as much as the hosts' clocks differ. */
	struct ctf_reading reading;
	/* The start of the page on the aligned clock, and its length, in ns. */
	int64_t begin, span;

	/* overview_examine() sets these. */

	struct diagnosis diagnosis;
	/* The messages from or to the chosen ranks. */
	struct selection selection;
	struct message_list slowest;
	struct focus_times focus;

	/* The page's data so far. `data` writes to `text`. */
	struct buffer text;
	struct json data;
	struct detail_table **details;
	size_t detail_count;
	struct arena arena;
};

/* Converts a time on the aligned clock to "page time", which counts from the page's start. */
static inline int64_t page_time(const struct page *page, int64_t time)
{
	return time_clamp(time) - page->begin;
}

/* The same, for a time on the clock of a trace class. */
static inline int64_t page_time_in(const struct page *page,
				   const struct ctf_trace_class *trace_class, int64_t time)
{
	return page_time(page, trace_clocks_align(page->clocks, trace_class, time));
}

static inline bool page_overlaps(const struct page *page, int64_t begin, int64_t end)
{
	return end >= 0 && begin <= page->span;
}

/* Returns how much of a range of page time lies on the page. */
static inline int64_t page_time_within(const struct page *page, int64_t begin, int64_t end)
{
	return MAX(MIN(end, page->span) - MAX(begin, 0), 0);
}

static inline bool page_has_process(const struct page *page, const struct process *process)
{
	return !page->view->has_rank || page->view->has_rank(page->view->ranks, process->rank);
}

/* A process that is no rank of the job is shown if its host is. */
static inline bool page_has_pid(const struct page *page, const struct ctf_trace_class *trace_class,
				int64_t pid)
{
	return !page->is_left_out[trace_class->index] &&
	       !hash_table_get(&page->left_out, (uintptr_t)page->clocks[trace_class->index].host,
			       pid);
}

/*
 * The model gives only the records that began within the range of time. This removes the range, and
 * returns it for view_narrow() to restore.
 */
static inline struct span view_widen(struct view *view)
{
	struct span range = { view->reading->begin, view->reading->end };

	view->reading->begin = INT64_MIN;
	view->reading->end = INT64_MAX;
	return range;
}

static inline void view_narrow(struct view *view, struct span range)
{
	view->reading->begin = range.begin;
	view->reading->end = range.end;
}

/* Returns a new table for rows of detail, which the page owns. */
struct detail_table *page_add_detail_table(struct page *page, const char *name,
					   const char *columns);

#endif /* VIEW_PAGE_DATA_H */
