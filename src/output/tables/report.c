/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* People get a few figures of each group, and programs all. */

#include "config.h"

#include "output/tables/report.h"

#include <stdlib.h>

#include "output/tables/durations.h"
#include "output/tables/group_keys.h"

static void put_tag(struct grouped_row *row, const struct group *group)
{
	const uint64_t *key = group->key;

	if (row->for_people) {
		row->tag = tag_text(key[1], group->tag_info);
		return grouped_put_text(row, "tag",
					key[0] == TAG_ONE  ? row->tag.text :
					key[0] == TAG_NONE ? "(none)" :
							     "(others)");
	}
	grouped_put(row, "tag", COLUMN_HEX, value_if(key[0] == TAG_ONE, value_unsigned(key[1])));
	grouped_put(row, "mpi_tag", COLUMN_PLAIN,
		    value_if(key[0] == TAG_ONE && group->tag_info.is_mpi,
			     value_signed(group->tag_info.mpi_tag)));
	grouped_put(row, "others", COLUMN_PLAIN, value_signed(key[0] == TAG_OTHERS));
}

static void put_figures(struct grouped_row *row, const struct group *group)
{
	static const char *const means[PHASES] = { "mean_queued_ns", "mean_wire_ns",
						   "mean_unmatched_ns", "mean_transfer_ns" };
	static const struct column columns[] = { DURATION_COLUMNS };
	static const bool shown[DURATION_CELLS] = {
		[0] = true, [3] = true, [5] = true, [7] = true
	};
	struct ctf_value cells[DURATION_CELLS];
	enum phase longest = PHASES;

	duration_cells(&group->latency, cells);
	for (size_t i = 0; i < DURATION_CELLS; i++) {
		if (!row->for_people || shown[i])
			grouped_put(row, columns[i].name, columns[i].kind, cells[i]);
		if (!i)
			grouped_put(row, "bytes", COLUMN_SIZE, value_unsigned(group->bytes));
	}
	for (enum phase phase = 0; phase < PHASES; phase++) {
		const struct phase_sum *sum = &group->sums[phase];

		if (!row->for_people)
			grouped_put(row, means[phase], COLUMN_DURATION,
				    value_of_time(sum->count ? (int64_t)(sum->sum / sum->count) :
							       NO_TIME));
		if (sum->count && 2 * sum->sum > group->latency.sum)
			longest = phase;
	}
	if (row->for_people)
		grouped_put_text(row, "mostly", longest == PHASES ? NULL : phase_names[longest]);
}

static void fill(struct grouped_row *row, const void *item)
{
	static const struct process_columns alone = { "sender", "rank", "host", "pid" };
	static const struct process_columns sender = { "sender", "src_rank", "src_host",
						       "src_pid" };
	static const struct process_columns receiver = { "receiver", "dst_rank", "dst_host",
							 "dst_pid" };
	const struct group *group = item;
	enum grouping by = row->table->by;

	if (by == BY_RANK || by == BY_PEER)
		grouped_put_process(row, by == BY_RANK ? alone : sender, group->from, false);
	if (by == BY_PEER)
		grouped_put_process(row, receiver, group->to, true);
	grouped_put_size(row, group->key[0]);
	if (by == BY_TAG)
		put_tag(row, group);
	grouped_put_host_and_card(row, group->from);
	if (by == BY_PROTOCOL || by == BY_SIZE_AND_PROTOCOL)
		grouped_put_text(row, "protocol", protocol_names[group->key[1]]);
	put_figures(row, group);
}

static int64_t median_of(const void *group)
{
	return histogram_percentile(&((const struct group *)group)->latency, 50);
}

void breakdown_print(const struct job *job, struct groups *groups, enum format format, size_t limit)
{
	static const struct group blank;
	struct grouped table = { job, groups->by, fill, median_of, .blank = &blank };
	struct group **sorted = groups_sorted(groups);

	grouped_print(&table, sorted, format, limit);
	free(sorted);
}
