/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The groups are in the order of their keys, unless text has room only for the slowest. */

#include "config.h"

#include "output/commands/report_groups.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/compare.h"
#include "output/tables/report.h"
#include "output/tables/totals.h"

struct ranked_group {
	int64_t median;
	/* Its place in the order of the keys. */
	size_t index;
	void *group;
};

static int slowest_first(const void *left, const void *right)
{
	const struct ranked_group *a = left, *b = right;

	return COMPARE(b->median, a->median) ?: COMPARE(a->index, b->index);
}

/*
 * Cuts a NULL-terminated array of groups to the `limit` with the highest median, if it is longer.
 * Each group has its histogram at `times_offset`.
 */
static void keep_slowest(void **groups, size_t count, size_t limit, size_t times_offset)
{
	struct ranked_group *ranked;

	if (count <= limit)
		return;
	ranked = memory_resize(NULL, count, sizeof(*ranked));
	for (size_t i = 0; i < count; i++) {
		const struct histogram *times = (void *)((char *)groups[i] + times_offset);
		int64_t median = times->count ? histogram_percentile(times, 50) : NO_TIME;

		ranked[i] = (struct ranked_group){ median, i, groups[i] };
	}
	qsort(ranked, count, sizeof(*ranked), slowest_first);
	for (size_t i = 0; i < count; i++)
		groups[i] = i < limit ? ranked[i].group : NULL;
	free(ranked);
}

void report_say_if_cut(size_t count, size_t limit)
{
	if (count > limit)
		printf("These are the slowest %zu of %zu; --limit gives more.\n", limit, count);
}

void report_print_groups(struct groups *groups, enum format format, size_t limit,
			 struct json *parent)
{
	struct group **sorted = groups_sorted(groups);
	struct table_printer *printer =
		table_printer_open(&groups_table, groups->by, format, parent);

	if (format == FORMAT_TEXT)
		keep_slowest((void **)sorted, groups->each.count, limit,
			     offsetof(struct group, latency));
	for (struct group **group = sorted; *group; group++)
		table_printer_add(printer, &(struct group_row){ groups->job, groups->by, *group });
	table_printer_close(printer);
	if (format == FORMAT_TEXT)
		report_say_if_cut(groups->each.count, limit);
	free(sorted);
}

/* Frees `rows`, which ends with NULL. */
static void print_total_rows(const struct totals *totals, enum grouping by, struct op_total **rows,
			     enum format format, struct json *parent)
{
	struct table_printer *printer = table_printer_open(&totals_table, by, format, parent);

	for (struct op_total **total = rows; *total; total++)
		table_printer_add(printer, &(struct total_row){ totals, by, *total });
	table_printer_close(printer);
	free(rows);
}

void report_print_totals(const struct totals *totals, enum format format, size_t limit,
			 struct json *parent)
{
	const struct total_groups *groups = &totals->groups;
	struct op_total **sorted = totals_groups(totals);

	if (format != FORMAT_TEXT)
		return print_total_rows(totals, groups->by, sorted, format, parent);
	keep_slowest((void **)sorted, groups->each.count, limit, offsetof(struct op_total, times));
	print_total_rows(totals, groups->by, sorted, format, parent);
	report_say_if_cut(groups->each.count, limit);
	printf("A time is an operation's, from its call until its completion is read, so a receive's includes\n"
	       "the wait for its sender. Percentiles are within %s.\n",
	       groups->by == BY_PEER ? "50%" : "6.25%");
}

void report_print_slowest_peers(const struct totals *totals, struct json *parent)
{
	print_total_rows(totals, BY_PEER, totals_slowest_peers(totals), FORMAT_JSON, parent);
}
