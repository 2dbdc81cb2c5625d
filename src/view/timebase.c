/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Brings every trace under the directory onto the job's one clock, and finds the page's time on it.
 */

#include "config.h"

#include <stdlib.h>

#include "base/clock.h"
#include "ctf/merge.h"
#include "ctf/for_each_packet.h"
#include "view/page.h"

struct bounds {
	const struct page *page;
	int64_t first, last;
	char padding[CACHE_LINE];
};

static int64_t origin_of(const struct ctf_trace_class *trace_class)
{
	return trace_class->stream_class_count && trace_class->stream_classes->clock_class ?
		       trace_class->stream_classes->clock_class->origin_ns :
		       0;
}

static const struct host *host_with(const struct job *job,
				    const struct ctf_trace_class *trace_class)
{
	const char *name = ctf_host_name(trace_class);

	for_each(host, job->hosts, job->host_count)
		if (!strcmp(host->name, name) &&
		    (uint64_t)origin_of(trace_class) - host->origin + SECOND <= 2 * SECOND)
			return host;
	return NULL;
}

/* Two sessions count the same monotonic clock, but each measures for itself when that began. */
static void join_host(const struct page *page, const struct ctf_trace_class *trace_class,
		      const bool *chosen_hosts, struct timebase *timebase)
{
	const struct host *host = host_with(&page->model->job, trace_class);

	if (!host)
		return;
	*timebase = (struct timebase){ host, page->model->clocks.each[host->number],
				       !chosen_hosts[host->number] };
	if (!strcmp(ctf_env_get(trace_class, "domain") ?: "", "kernel"))
		timebase->clock.offset += host->origin - origin_of(trace_class);
}

static bool join_hosts(struct page *page)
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
	for_each(trace_class, job->trace->trace_classes, job->trace->trace_class_count)
		join_host(page, *trace_class, chosen_hosts,
			  &page->timebases[(*trace_class)->index]);
	return has_any || !page->view->has_rank;
}

static int64_t skew_at(const struct page *page, int64_t time)
{
	int64_t skew = 0;

	for_each(timebase, page->timebases, page->view->reading->trace->trace_class_count)
		skew = MAX(skew, llabs(clock_align(&timebase->clock, time) - time_clamp(time)));
	return skew;
}

static void bound_packet(struct ctf_cursor *cursor, void *arg)
{
	struct bounds *bounds = arg;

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

bool timebases_find(struct page *page, struct errmsg *errmsg)
{
	const struct ctf_reading *asked = page->view->reading;
	struct bounds all = { page, INT64_MAX, .last = -1 }, *parts;
	struct ctf_reading *reading = &page->reading;

	page->timebases = arena_alloc(&page->arena, (asked->trace->trace_class_count + 1) *
							    sizeof(struct timebase));
	if (page->model && !join_hosts(page))
		return errmsg_set(errmsg, "the trace has none of the ranks %.100s",
				  page->view->ranks);
	*reading = (struct ctf_reading){ asked->trace, asked->begin, asked->end,
					 .threads = asked->threads };
	if (asked->begin > 0)
		reading->begin -= skew_at(page, asked->begin);
	if (asked->end < TIME_MAX)
		reading->end += skew_at(page, asked->end);

	parts = arena_alloc(&page->arena, asked->threads * sizeof(*parts));
	for_each(part, parts, asked->threads)
		*part = all;
	ctf_for_each_packet(reading, bound_packet, parts, sizeof(*parts));
	for_each(part, parts, asked->threads) {
		all.first = MIN(all.first, part->first);
		all.last = MAX(all.last, part->last);
	}
	/* A time in which nothing happens is still shown, with what lasts through it. */
	if (reading->begin > 0 && has_event(asked->trace, INT64_MIN, reading->begin - 1))
		all.first = 0;
	if (reading->end < TIME_MAX && has_event(asked->trace, reading->end + 1, INT64_MAX))
		all.last = TIME_MAX;
	all.first = MAX(all.first, asked->begin);
	all.last = MIN(all.last, asked->end);
	if (all.last < all.first)
		return errmsg_set(errmsg, "there is no event%s, so no page is written",
				  ctf_reading_is_ranged(page->view->reading) ? " in that time" :
									       "");
	page->begin = all.first;
	page->span = MIN(MAX(all.last - all.first, 1), TIME_MAX / 2);
	return true;
}
