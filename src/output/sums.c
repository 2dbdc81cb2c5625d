/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* For programs, each time's name starts with `completion_`, so that none is taken for a message's.
 */

#include "config.h"

#include "output/sums.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "output/breakdown.h"

#define COLUMNS_MAX 24

struct row {
	const struct totals *totals;
	enum grouping by;
	bool for_people;
	struct column columns[COLUMNS_MAX];
	struct ctf_value cells[COLUMNS_MAX];
	size_t count;
	struct process_text names[2];
	struct size_class_text size;
};

static void put(struct row *row, const char *name, enum column_kind kind, struct ctf_value value)
{
	row->columns[row->count] = (struct column){ name, kind };
	row->cells[row->count++] = value;
}

static void put_text(struct row *row, const char *name, const char *text)
{
	put(row, name, COLUMN_TEXT, value_of_name(text));
}

static void put_process(struct row *row, const struct endpoint *endpoint, bool is_peer)
{
	const struct process *process = endpoint ? process_of(endpoint) : NULL;

	if (row->for_people) {
		row->names[is_peer] = process ? process_text(row->totals->job, process) :
						(struct process_text){ "unknown" };
		put_text(row, is_peer ? "peer" : "process", row->names[is_peer].text);
		return;
	}
	put(row, is_peer ? "peer_rank" : "rank", COLUMN_PLAIN,
	    value_of_number(process ? process->rank : -1));
	put_text(row, is_peer ? "peer_host" : "host", process ? process->host->name : NULL);
	put(row, is_peer ? "peer_pid" : "pid", COLUMN_PLAIN,
	    value_of_number(process ? process->pid : -1));
}

static void put_key(struct row *row, const struct total *total)
{
	const struct endpoint *endpoint = total->endpoint;
	enum grouping by = row->by;

	if (by == BY_RANK || by == BY_PEER)
		put_process(row, endpoint, false);
	if (by == BY_PEER)
		put_process(row, total->peer, true);
	if (by == BY_HOST || by == BY_NIC)
		put_text(row, "host", endpoint ? host_of(endpoint)->name : NULL);
	if (by == BY_NIC)
		put_text(row, "nic", endpoint ? endpoint->domain->nic : NULL);
	put_text(row, "kind", counted_kind_name(total->kind));
	if (by != BY_SIZE && by != BY_SIZE_AND_PROTOCOL)
		return;
	row->size = size_class_text(total->size);
	if (row->for_people)
		return put_text(row, "size", row->size.text);
	put(row, "min_bytes", COLUMN_PLAIN,
	    value_if(total->size != NO_SIZE, value_unsigned(group_least_size(by, total->size))));
	put(row, "max_bytes", COLUMN_PLAIN, value_of_size(total->size));
}

static void put_time(struct row *row, const char *name, bool for_all, int64_t time)
{
	if (for_all || !row->for_people)
		put(row, row->for_people ? name + strlen("completion_") : name, COLUMN_DURATION,
		    value_of_time(time));
}

static int64_t percentile_of(const struct timings *timings, double percent)
{
	return timings->count ? timings_percentile(timings, percent) : NO_TIME;
}

/* The least and the greatest that a reading has are those since the start of the run. */
static void fill(struct row *row, const struct total *total)
{
	const struct timings *timings = &total->timings;
	bool has_ends = timings->count && !row->totals->lacks_start;

	row->count = 0;
	put_key(row, total);
	put(row, "count", COLUMN_PLAIN, value_unsigned(total->count));
	put(row, "bytes", COLUMN_SIZE, value_if(!total->unsized, value_unsigned(total->bytes)));
	if (row->by == BY_PEER)
		put(row, "errors", COLUMN_PLAIN, value_unsigned(total->errors));
	put(row, "timed", COLUMN_PLAIN, value_unsigned(timings->count));
	put_time(row, "completion_min_ns", false, has_ends ? timings->min : NO_TIME);
	put_time(row, "completion_mean_ns", true, timings->count ? timings_mean(timings) : NO_TIME);
	put_time(row, "completion_p50_ns", true, percentile_of(timings, 50));
	put_time(row, "completion_p90_ns", false, percentile_of(timings, 90));
	put_time(row, "completion_p99_ns", true, percentile_of(timings, 99));
	put_time(row, "completion_p999_ns", false, percentile_of(timings, 99.9));
	put_time(row, "completion_max_ns", true, has_ends ? timings->max : NO_TIME);
	put_time(row, "completion_sum_ns", false,
		 timings->count ? (int64_t)MIN(timings->sum, INT64_MAX) : NO_TIME);
}

/* Frees `each`. */
static void print(const struct totals *totals, enum grouping by, struct total **each,
		  enum format format)
{
	struct row heading = { totals, by, .for_people = format == FORMAT_TEXT }, row = heading;
	struct table *table;

	fill(&heading, &(struct total){ 0 });
	table = table_open(format, heading.columns, heading.count);
	for (struct total **total = each; *total; total++) {
		fill(&row, *total);
		table_row(table, row.cells);
	}
	table_close(table);
	free(each);
}

struct placed {
	int64_t median;
	size_t place;
	struct total *total;
};

static int slowest_first(const void *left, const void *right)
{
	const struct placed *a = left, *b = right;

	return (a->median < b->median) - (a->median > b->median) ?:
		       (a->place > b->place) - (a->place < b->place);
}

static void keep_slowest(struct total **each, size_t count, size_t limit)
{
	struct placed *placed = memory_resize(NULL, count, sizeof(*placed));

	for (size_t i = 0; i < count; i++)
		placed[i] = (struct placed){ percentile_of(&each[i]->timings, 50), i, each[i] };
	qsort(placed, count, sizeof(*placed), slowest_first);
	for (size_t i = 0; i < count; i++)
		each[i] = i < limit ? placed[i].total : NULL;
	free(placed);
}

void sums_print_groups(const struct totals *totals, enum format format, size_t limit)
{
	struct total **each = totals_groups(totals);
	size_t count = totals->groups.each.count;
	bool is_cut = format == FORMAT_TEXT && count > limit;

	if (is_cut)
		keep_slowest(each, count, limit);
	print(totals, totals->groups.by, each, format);
	if (is_cut)
		printf("These are the slowest %zu of %zu; --limit gives more.\n", limit, count);
	if (format == FORMAT_TEXT)
		printf("A time is an operation's, from its call until its completion is read, so a receive's includes\n"
		       "the wait for its sender. Percentiles are within %s.\n",
		       totals->groups.by == BY_PEER ? "50%" : "6.25%");
}

void sums_print_slowest(const struct totals *totals)
{
	print(totals, BY_PEER, totals_slowest_peers(totals), FORMAT_JSON);
}
