/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The page gets single calls as detail, and their sums by function, call path and thread. */

#include "config.h"

#include "view/functions.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/system/calls.h"
#include "view/largest.h"

/* The page lists at most this many of each, and keeps those with the most time. */
#define FUNCTIONS_MAX 8000
#define PATHS_MAX 30000
#define THREADS_MAX 10000

/* The calls of one function, call path or thread. `total` counts only the page's time. */
struct call_sum {
	int64_t total, self;
	uint64_t count;
	uint32_t depth;
	struct histogram *durations;
};

struct call_sums {
	struct call_sum *each;
	size_t count;
};

struct profile {
	struct page *page;
	struct detail_table *detail;
	struct call_sums functions, paths, threads;
	struct detail_row row;
	struct arena arena;
};

static struct call_sum *sum_at(struct profile *profile, struct call_sums *sums, size_t number)
{
	while (sums->count <= number)
		(void)arena_push(&profile->arena, sums->each, sums->count);
	return &sums->each[number];
}

static struct call_sum *add(struct profile *profile, struct call_sums *sums, size_t number,
			    int64_t time)
{
	struct call_sum *sum = sum_at(profile, sums, number);

	sum->count++;
	sum->total = MIN(sum->total + time, TIME_MAX);
	return sum;
}

static void on_call(void *arg, const struct call *call)
{
	struct profile *profile = arg;
	const struct page *page = profile->page;
	const struct thread *thread = call->thread;
	int64_t begin = page_time(page, call->begin), end = page_time(page, call->end);
	unsigned int tier = detail_table_tier(profile->detail, begin, end);
	int64_t share = page_time_within(page, begin, end);
	struct call_sum *sum;

	if (!page_overlaps(page, begin, end) ||
	    !page_has_pid(page, thread->trace_class, thread->pid))
		return;
	add(profile, &profile->paths, call->path->number, share);
	sum = add(profile, &profile->threads, thread->number, share);
	sum->depth = MAX(sum->depth, call->depth + 1);
	sum = add(profile, &profile->functions, call->path->function->number, share);
	sum->self += MIN(time_clamp(call->self), TIME_MAX - sum->self);
	sum->durations = sum->durations ?: memory_zalloc(1, sizeof(*sum->durations));
	histogram_add(sum->durations, end - begin);
	if (!detail_table_wants(profile->detail, tier))
		return;
	CELLS(detail_row_begin(&profile->row), value_signed(begin), value_signed(end - begin),
	      value_unsigned(thread->number), value_unsigned(call->depth),
	      value_unsigned(call->path->function->number), value_signed(call->self),
	      value_signed(call->has_returned));
	detail_table_add(profile->detail, tier, &profile->row);
}

static bool *mark_longest(struct profile *profile, struct call_sums *sums, size_t count,
			  size_t most)
{
	sum_at(profile, sums, count);
	return mark_largest(&sums->each->total, sizeof(*sums->each), count, most);
}

/* The last cell is a histogram: pairs of n, and the number of calls of 2^n to 2^(n+1) ns. */
static void put_function(const struct function *function, const struct call_sum *sum,
			 struct json *out)
{
	const struct histogram *durations = sum->durations;

	json_begin_array(out);
	CELLS(out, value_unsigned(function->number), value_of_label(function->name),
	      value_of_label(function->binary ? basename(function->binary) : NULL),
	      value_unsigned(sum->count), value_of_real((double)durations->sum),
	      value_signed(sum->self), value_signed(durations->min),
	      value_signed(histogram_percentile(durations, 50)),
	      value_signed(histogram_percentile(durations, 99)), value_signed(durations->max));
	json_begin_array(out);
	for (size_t row = 0; row < durations->row_count; row++)
		CELLS(out, value_signed(ilogb(fmax(histogram_row_start(durations, row), 1))),
		      value_unsigned(histogram_row_total(durations, row)));
	json_end_array(out);
	json_end_array(out);
}

static void put_functions(struct profile *profile, const struct calls *calls, struct json *out)
{
	bool *is_kept =
		mark_longest(profile, &profile->functions, calls->function_count, FUNCTIONS_MAX);
	size_t left_out = 0;

	page_table_begin(out, "functions",
			 "number name binary count total self min p50 p99 max spread");
	for (size_t i = 0; i < calls->function_count; i++) {
		const struct call_sum *sum = &profile->functions.each[i];

		if (!sum->count)
			continue;
		if (is_kept[i])
			put_function(calls->functions[i], sum, out);
		left_out += !is_kept[i];
		histogram_free(sum->durations);
		free(sum->durations);
	}
	page_table_end(out);
	json_member(out, "functionsLeftOut", value_unsigned(left_out));
	free(is_kept);
}

static void put_paths(struct profile *profile, const struct calls *calls, struct json *out)
{
	bool *is_kept = mark_longest(profile, &profile->paths, calls->path_count, PATHS_MAX);

	page_table_begin(out, "paths", "number caller callee count total");
	for (size_t i = 0; i < calls->path_count; i++) {
		const struct call_path *path = calls->paths[i];
		const struct call_sum *sum = &profile->paths.each[i];

		if (is_kept[i] && sum->count)
			ROW(out, value_unsigned(i),
			    value_of_number(path->caller ? (int64_t)path->caller->number : -1),
			    value_unsigned(path->function->number), value_unsigned(sum->count),
			    value_signed(sum->total));
	}
	page_table_end(out);
	free(is_kept);
}

static void put_threads(struct profile *profile, const struct calls *calls, struct json *out)
{
	bool *is_kept = mark_longest(profile, &profile->threads, calls->thread_count, THREADS_MAX);

	page_table_begin(out, "threads", "number host pid tid name depth");
	for (size_t i = 0; i < calls->thread_count; i++) {
		const struct thread *thread = calls->threads[i];

		if (is_kept[i] && profile->threads.each[i].count)
			ROW(out, value_unsigned(i), value_of_host(thread->trace_class),
			    value_of_number(thread->pid), value_of_number(thread->tid),
			    value_of_label(thread->name),
			    value_unsigned(profile->threads.each[i].depth));
	}
	page_table_end(out);
	free(is_kept);
}

void functions_put(struct page *page)
{
	struct profile profile = {
		page, .detail = page_add_detail_table(
			      page, "calls", "time duration thread depth callee self hasReturned")
	};
	struct json *out = &page->data;
	struct calls calls = { 0 };

	profile.detail->keeps_long = true;
	calls_run(&calls, &page->reading, page->clocks, on_call, &profile);
	json_key(out, "profile");
	json_begin_object(out);
	put_functions(&profile, &calls, out);
	put_paths(&profile, &calls, out);
	put_threads(&profile, &calls, out);
	json_member(out, "strays", value_unsigned(calls.unpaired_exits));
	json_end_object(out);
	calls_free(&calls);
	buffer_free(&profile.row.text);
	arena_free(&profile.arena);
}
