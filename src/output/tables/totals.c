/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* For programs, a time's name starts with `completion_`, so that none passes for a message's. */

#include "config.h"

#include "output/tables/totals.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "output/tables/group_keys.h"

static void put_key(struct grouped_row *row, const struct op_total *total)
{
	static const struct process_columns own = { "process", "rank", "host", "pid" };
	static const struct process_columns peer = { "peer", "peer_rank", "peer_host", "peer_pid" };
	enum grouping by = row->table->by;

	if (by == BY_RANK || by == BY_PEER)
		grouped_put_process(row, own, total->endpoint, false);
	if (by == BY_PEER)
		grouped_put_process(row, peer, total->peer, true);
	grouped_put_host_and_card(row, total->endpoint);
	grouped_put_text(row, "kind", counted_kind_name(total->kind));
	grouped_put_size(row, total->size);
}

static void put_time(struct grouped_row *row, const char *name, bool for_all, int64_t time)
{
	if (for_all || !row->for_people)
		grouped_put(row, row->for_people ? name + strlen("completion_") : name,
			    COLUMN_DURATION, value_of_time(time));
}

static int64_t percentile_of(const struct histogram *times, double percent)
{
	return times->count ? histogram_percentile(times, percent) : NO_TIME;
}

/* The least and the greatest that a reading has are those since the start of the run. */
static void fill(struct grouped_row *row, const void *item)
{
	const struct totals *totals = row->table->arg;
	const struct op_total *total = item;
	const struct histogram *times = &total->times;
	bool has_ends = times->count && !totals->lacks_start;

	put_key(row, total);
	grouped_put(row, "count", COLUMN_PLAIN, value_unsigned(total->count));
	grouped_put(row, "bytes", COLUMN_SIZE,
		    value_if(!total->unsized, value_unsigned(total->bytes)));
	if (row->table->by == BY_PEER)
		grouped_put(row, "errors", COLUMN_PLAIN, value_unsigned(total->errors));
	grouped_put(row, "timed", COLUMN_PLAIN, value_unsigned(times->count));
	put_time(row, "completion_min_ns", false, has_ends ? times->min : NO_TIME);
	put_time(row, "completion_mean_ns", true, times->count ? histogram_mean(times) : NO_TIME);
	put_time(row, "completion_p50_ns", true, percentile_of(times, 50));
	put_time(row, "completion_p90_ns", false, percentile_of(times, 90));
	put_time(row, "completion_p99_ns", true, percentile_of(times, 99));
	put_time(row, "completion_p999_ns", false, percentile_of(times, 99.9));
	put_time(row, "completion_max_ns", true, has_ends ? times->max : NO_TIME);
	put_time(row, "completion_sum_ns", false,
		 times->count ? (int64_t)MIN(times->sum, INT64_MAX) : NO_TIME);
}

static int64_t median_of(const void *total)
{
	return percentile_of(&((const struct op_total *)total)->times, 50);
}

/* Frees `each`. */
static void print(const struct totals *totals, enum grouping by, struct op_total **each,
		  enum format format, size_t limit)
{
	static const struct op_total blank;
	struct grouped table = { totals->job, by, fill, median_of, &blank, totals };

	grouped_print(&table, each, format, limit);
	free(each);
}

void sums_print_groups(const struct totals *totals, enum format format, size_t limit)
{
	print(totals, totals->groups.by, totals_groups(totals), format, limit);
	if (format == FORMAT_TEXT)
		printf("A time is an operation's, from its call until its completion is read, so a receive's includes\n"
		       "the wait for its sender. Percentiles are within %s.\n",
		       totals->groups.by == BY_PEER ? "50%" : "6.25%");
}

void sums_print_slowest(const struct totals *totals)
{
	print(totals, BY_PEER, totals_slowest_peers(totals), FORMAT_JSON, 0);
}
