/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What the parts of a page share. Each adds summaries to the data, and detail to shelves. */

#ifndef VIEW_PAGE_DATA_H
#define VIEW_PAGE_DATA_H

#include <sys/param.h>

#include "analysis/doctor/doctor.h"
#include "analysis/message_list.h"
#include "analysis/totals.h"
#include "base/parallel.h"
#include "model/clock/trace_clocks.h"
#include "view/detail_table.h"
#include "view/page_json.h"
#include "view/series.h"
#include "view/view.h"

struct page {
	struct view *view;
	/* The trace's directory, for a shell. */
	char *directory_word;
	/* NULL unless the trace is of libfabric. */
	struct model *model;
	/* By trace class index. Without a model, no element has a host. */
	struct trace_clock *clocks;
	/* By trace class index: its host is the job's, but has no chosen rank. */
	bool *is_left_out;
	/* By host and pid: the processes that are not chosen. */
	struct hash_table left_out;
	/* The view's, with room for the hosts' clocks to differ. */
	struct ctf_reading reading;
	int64_t begin, span;

	struct diagnosis diagnosis;
	struct selection selection;
	struct message_list slowest;
	struct focus_times focus;

	struct buffer data;
	struct detail_table **details;
	size_t detail_count;
	struct arena arena;
};

/* Of the model's, from the page's beginning. */
static inline int64_t page_time(const struct page *page, int64_t time)
{
	return time_clamp(time) - page->begin;
}

/* The same for a time as the trace has it. */
static inline int64_t page_time_in(const struct page *page,
				   const struct ctf_trace_class *trace_class, int64_t time)
{
	return page_time(page, trace_clocks_align(page->clocks, trace_class, time));
}

static inline bool page_overlaps(const struct page *page, int64_t begin, int64_t end)
{
	return end >= 0 && begin <= page->span;
}

/* How much of that time lies on the page. */
static inline int64_t page_overlap(const struct page *page, int64_t begin, int64_t end)
{
	return MAX(MIN(end, page->span) - MAX(begin, 0), 0);
}

static inline bool page_has_process(const struct page *page, const struct process *process)
{
	return !page->view->has_rank || page->view->has_rank(page->view->ranks, process->rank);
}

/* A process that is no rank of the job goes with its host. */
static inline bool page_has_pid(const struct page *page, const struct ctf_trace_class *trace_class,
				int64_t pid)
{
	return !page->is_left_out[trace_class->index] &&
	       !hash_table_get(&page->left_out, (uintptr_t)page->clocks[trace_class->index].host,
			       pid);
}

/* The model chooses by when a thing began. After this it gives all, until `view_narrow`. */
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

/* With more processes, a row or a column of a matrix stands for several. One is for the unknown. */
#define MATRIX_SIDE 128
#define MATRIX_ROOM ((size_t)MATRIX_SIDE + 2)

static inline size_t matrix_block(const struct job *job)
{
	return job->process_count / (MATRIX_SIDE + 1) + 1;
}

/* Where the job's parts are on the page. */
struct job_layout {
	/* By process.number, where 0 has the last lane; by endpoint, or -1. */
	uint32_t *lanes;
	int32_t *nics;
};

static inline int32_t nic_of(const struct job_layout *layout, const struct endpoint *endpoint)
{
	return endpoint && endpoint->number != PEER_UNSPEC ? layout->nics[endpoint->number] : -1;
}

struct detail_table *page_add_detail_table(struct page *page, const char *name,
					   const char *columns);

/* Finds the page's clock and its time. Fails if nothing is chosen. */
bool timebase_find(struct page *page, struct errmsg *errmsg);

/* Runs the doctor, and finds the slowest messages. */
void overview_examine(struct page *page);
/* `totals` is NULL without counters, and `lanes` is by process.number. */
void overview_put(struct page *page, struct report *report, const struct totals *totals,
		  const uint32_t *lanes);

/* Also makes `totals`, for the caller to free. */
void counters_put(struct page *page, const struct job_layout *layout, struct totals *totals);

void events_put(struct page *page);
void traffic_put(struct page *page);
void functions_put(struct page *page);
void kernel_put(struct page *page);

#endif /* VIEW_PAGE_DATA_H */
