/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Finds the clock of each trace under the directory, the chosen hosts, and the page's time. */

#include "config.h"

#include "view/timebase.h"

#include <stdlib.h>

#include "ctf/for_each_packet.h"
#include "ctf/merge.h"

struct time_bounds {
	const struct page *page;
	int64_t first, last;
	char padding[CACHE_LINE];
};

/* Marks the processes and traces that --ranks leaves out. Fails if it chooses no process. */
static bool choose_ranks(struct page *page)
{
	const struct job *job = &page->model->job;
	bool *chosen_hosts = arena_alloc(&page->arena, job->host_count + 1), has_any = false;

	memset(chosen_hosts, !page->view->has_rank, job->host_count);
	for_each(process, job->processes, job->process_count) {
		if (page_has_process(page, *process))
			has_any = chosen_hosts[(*process)->host->number] = true;
		else
			hash_table_put(&page->left_out, (uintptr_t)(*process)->host,
				       (*process)->pid, *process);
	}
	for (size_t i = 0; i < job->trace->trace_class_count; i++)
		page->is_left_out[i] =
			page->clocks[i].host && !chosen_hosts[page->clocks[i].host->number];
	return has_any || !page->view->has_rank;
}

/* Returns the most that the alignment moves any trace's clock at that time. */
static int64_t skew_at(const struct page *page, int64_t time)
{
	int64_t skew = 0;

	for_each(each, page->clocks, page->view->reading->trace->trace_class_count)
		skew = MAX(skew, llabs(clock_align(&each->clock, time) - time_clamp(time)));
	return skew;
}

static void extend_bounds(struct ctf_cursor *cursor, void *arg)
{
	struct time_bounds *bounds = arg;

	while (ctf_cursor_next(cursor)) {
		int64_t time = page_time_in(bounds->page, cursor->packet.file->trace_class,
					    cursor->event.time);

		if (cursor->event.time == CTF_NO_TIME)
			continue;
		bounds->first = MIN(bounds->first, time);
		bounds->last = MAX(bounds->last, time);
	}
}

static bool has_event(struct ctf_trace *trace, int64_t begin, int64_t end)
{
	struct ctf_reading reading = { trace, begin, end, .threads = 1 };
	struct ctf_merge *merge = ctf_merge_open(&reading);
	const struct ctf_event *event;

	while ((event = ctf_merge_next(merge)) && event->time == CTF_NO_TIME)
		;
	ctf_merge_close(merge);
	return event;
}

bool timebase_find(struct page *page, struct errmsg *errmsg)
{
	const struct ctf_reading *requested = page->view->reading;
	struct time_bounds all = { page, INT64_MAX, .last = -1 }, *parts;
	struct ctf_reading *reading = &page->reading;

	page->clocks = page->model ? trace_clocks_find(&page->model->clocks) :
				     memory_zalloc(requested->trace->trace_class_count + 1,
						   sizeof(*page->clocks));
	page->is_left_out = arena_alloc(&page->arena, requested->trace->trace_class_count + 1);
	if (page->model && !choose_ranks(page))
		return errmsg_set(errmsg, "the trace has none of the ranks %.100s",
				  page->view->ranks);
	*reading = (struct ctf_reading){ requested->trace, requested->begin, requested->end,
					 .threads = requested->threads };
	if (requested->begin > 0)
		reading->begin -= skew_at(page, requested->begin);
	if (requested->end < TIME_MAX)
		reading->end += skew_at(page, requested->end);

	parts = arena_alloc(&page->arena, requested->threads * sizeof(*parts));
	for_each(part, parts, requested->threads)
		*part = all;
	ctf_for_each_packet(reading, extend_bounds, parts, sizeof(*parts));
	for_each(part, parts, requested->threads) {
		all.first = MIN(all.first, part->first);
		all.last = MAX(all.last, part->last);
	}
	/*
	 * If the trace goes on beyond the range, the page covers the range even where it has no
	 * event.
	 */
	if (reading->begin > 0 && has_event(requested->trace, INT64_MIN, reading->begin - 1))
		all.first = 0;
	if (reading->end < TIME_MAX && has_event(requested->trace, reading->end + 1, INT64_MAX))
		all.last = TIME_MAX;
	all.first = MAX(all.first, requested->begin);
	all.last = MIN(all.last, requested->end);
	if (all.last < all.first)
		return errmsg_set(errmsg, "there is no event%s, so no page is written",
				  ctf_reading_is_ranged(page->view->reading) ? " in that time" :
									       "");
	page->begin = all.first;
	page->span = MIN(MAX(all.last - all.first, 1), TIME_MAX / 2);
	return true;
}
