/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* People get a name and a few figures. Programs get the parts of the key, and all figures. */

#include "config.h"

#include "output/breakdown.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "output/durations.h"

#define COLUMNS_MAX 24

struct row {
	struct column columns[COLUMNS_MAX];
	struct ctf_value cells[COLUMNS_MAX];
	size_t count;
	struct process_text names[2];
	struct size_class_text size;
	struct tag_text tag;
};

struct size_class_text size_class_text(uint64_t largest)
{
	static const char *const units[] = { "B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB" };
	struct size_class_text text = { "unknown" };
	int unit = largest ? __builtin_ctzll(largest) / 10 : 0;

	if (largest != NO_SIZE)
		snprintf(text.text, sizeof(text.text), "%s%u %s", largest ? "<= " : "",
			 (unsigned int)(largest >> 10 * unit), units[unit]);
	return text;
}

static void put(struct row *row, const char *name, enum column_kind kind, struct ctf_value value)
{
	row->columns[row->count] = (struct column){ name, kind };
	row->cells[row->count++] = value;
}

static void put_text(struct row *row, const char *name, const char *text)
{
	put(row, name, COLUMN_TEXT, value_of_name(text));
}

static void put_name(struct row *row, const struct job *job, enum grouping by,
		     const struct group *group)
{
	const uint64_t *key = group->key;

	row->names[0] = process_text(job, process_of(group->from));
	row->names[1] = process_text(job, process_of(group->to));
	if (by == BY_RANK || by == BY_PEER)
		put_text(row, "sender", row->names[0].text);
	if (by == BY_PEER)
		put_text(row, "receiver", row->names[1].text);
	if (by == BY_SIZE || by == BY_SIZE_AND_PROTOCOL) {
		row->size = size_class_text(key[0]);
		put_text(row, "size", row->size.text);
	}
	if (by == BY_TAG) {
		row->tag = tag_text(key[1], group->has_mpi_tag);
		put_text(row, "tag",
			 key[0] == TAG_ONE  ? row->tag.text :
			 key[0] == TAG_NONE ? "(none)" :
					      "(others)");
	}
}

static void put_process(struct row *row, const char *const names[3],
			const struct endpoint *endpoint)
{
	put(row, names[0], COLUMN_PLAIN, value_of_number(process_of(endpoint)->rank));
	put_text(row, names[1], host_of(endpoint)->name);
	put(row, names[2], COLUMN_PLAIN, value_of_number(process_of(endpoint)->pid));
}

static void put_key(struct row *row, enum grouping by, const struct group *group)
{
	const uint64_t *key = group->key;

	if (by == BY_RANK)
		put_process(row, (const char *[]){ "rank", "host", "pid" }, group->from);
	if (by == BY_PEER) {
		put_process(row, (const char *[]){ "src_rank", "src_host", "src_pid" },
			    group->from);
		put_process(row, (const char *[]){ "dst_rank", "dst_host", "dst_pid" }, group->to);
	}
	if (by == BY_SIZE || by == BY_SIZE_AND_PROTOCOL) {
		put(row, "min_bytes", COLUMN_PLAIN,
		    value_if(key[0] != NO_SIZE, value_unsigned(group_least_size(by, key[0]))));
		put(row, "max_bytes", COLUMN_PLAIN, value_of_size(key[0]));
	}
	if (by == BY_TAG) {
		put(row, "tag", COLUMN_HEX, value_if(key[0] == TAG_ONE, value_unsigned(key[1])));
		put(row, "mpi_tag", COLUMN_PLAIN,
		    value_if(key[0] == TAG_ONE && group->has_mpi_tag,
			     value_signed((int32_t)key[1])));
		put(row, "others", COLUMN_PLAIN, value_signed(key[0] == TAG_OTHERS));
	}
}

static void put_figures(struct row *row, const struct group *group, bool for_people)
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
		if (!for_people || shown[i])
			put(row, columns[i].name, columns[i].kind, cells[i]);
		if (!i)
			put(row, "bytes", COLUMN_SIZE, value_unsigned(group->bytes));
	}
	for (enum phase phase = 0; phase < PHASES; phase++) {
		const struct phase_sum *sum = &group->sums[phase];

		if (!for_people)
			put(row, means[phase], COLUMN_DURATION,
			    value_of_time(sum->count ? (int64_t)(sum->sum / sum->count) : NO_TIME));
		if (sum->count && 2 * sum->sum > group->latency.sum)
			longest = phase;
	}
	if (for_people)
		put_text(row, "mostly", longest == PHASES ? NULL : phase_names[longest]);
}

static void fill(struct row *row, const struct job *job, enum grouping by,
		 const struct group *group, bool for_people)
{
	row->count = 0;
	if (for_people)
		put_name(row, job, by, group);
	else
		put_key(row, by, group);
	if (by == BY_HOST || by == BY_NIC)
		put_text(row, "host", host_of(group->from)->name);
	if (by == BY_NIC)
		put_text(row, "nic", group->from->domain->nic);
	if (by == BY_PROTOCOL || by == BY_SIZE_AND_PROTOCOL)
		put_text(row, "protocol", protocol_names[group->key[1]]);
	put_figures(row, group, for_people);
}

struct placed {
	int64_t median;
	size_t place;
	struct group *group;
};

static int slowest_first(const void *left, const void *right)
{
	const struct placed *a = left, *b = right;

	return (a->median < b->median) - (a->median > b->median) ?:
		       (a->place > b->place) - (a->place < b->place);
}

static void keep_slowest(struct group **groups, size_t count, size_t limit)
{
	struct placed *placed = memory_resize(NULL, count, sizeof(*placed));

	for (size_t i = 0; i < count; i++)
		placed[i] = (struct placed){ durations_percentile(&groups[i]->latency, 50), i,
					     groups[i] };
	qsort(placed, count, sizeof(*placed), slowest_first);
	for (size_t i = 0; i < count; i++)
		groups[i] = i < limit ? placed[i].group : NULL;
	free(placed);
}

void breakdown_print(const struct job *job, struct groups *groups, enum format format, size_t limit)
{
	static const struct host nowhere = { .name = "" };
	static const struct process nobody = { .host = &nowhere };
	static const struct domain nothing = { .process = &nobody };
	static const struct endpoint none = { .domain = &nothing };
	struct group **sorted = groups_sorted(groups);
	bool for_people = format == FORMAT_TEXT, is_cut = for_people && groups->each.count > limit;
	struct row heading, row;
	struct table *table;

	if (is_cut)
		keep_slowest(sorted, groups->each.count, limit);
	fill(&heading, job, groups->by, &(struct group){ .from = &none, .to = &none }, for_people);
	table = table_open(format, heading.columns, heading.count);
	for (struct group **group = sorted; *group; group++) {
		fill(&row, job, groups->by, *group, for_people);
		table_row(table, row.cells);
	}
	table_close(table);
	if (is_cut)
		printf("These are the slowest %zu of %zu; --limit gives more.\n", limit,
		       groups->each.count);
	free(sorted);
}
