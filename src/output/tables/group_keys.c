/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* People get a name for each group. Programs get the parts of its key. */

#include "config.h"

#include "output/tables/group_keys.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/compare.h"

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

void grouped_put(struct grouped_row *row, const char *name, enum column_kind kind,
		 struct ctf_value value)
{
	row->columns[row->count] = (struct column){ name, kind };
	row->cells[row->count++] = value;
}

void grouped_put_text(struct grouped_row *row, const char *name, const char *text)
{
	grouped_put(row, name, COLUMN_TEXT, value_of_name(text));
}

void grouped_put_process(struct grouped_row *row, struct process_columns columns,
			 const struct endpoint *endpoint, bool is_peer)
{
	const struct process *process = endpoint ? process_of(endpoint) : NULL;

	if (row->for_people) {
		row->names[is_peer] = process ? process_text(row->table->job, process) :
						(struct process_text){ "unknown" };
		return grouped_put_text(row, columns.for_people, row->names[is_peer].text);
	}
	grouped_put(row, columns.rank, COLUMN_PLAIN, value_of_rank(process));
	grouped_put_text(row, columns.host, process ? process->host->name : NULL);
	grouped_put(row, columns.pid, COLUMN_PLAIN, value_of_number(process ? process->pid : -1));
}

void grouped_put_host_and_card(struct grouped_row *row, const struct endpoint *endpoint)
{
	enum grouping by = row->table->by;

	if (by == BY_HOST || by == BY_NIC)
		grouped_put_text(row, "host", endpoint ? host_of(endpoint)->name : NULL);
	if (by == BY_NIC)
		grouped_put_text(row, "nic", endpoint ? endpoint->domain->nic : NULL);
}

void grouped_put_size(struct grouped_row *row, uint64_t largest)
{
	enum grouping by = row->table->by;

	if (by != BY_SIZE && by != BY_SIZE_AND_PROTOCOL)
		return;
	if (row->for_people) {
		row->size = size_class_text(largest);
		return grouped_put_text(row, "size", row->size.text);
	}
	grouped_put(row, "min_bytes", COLUMN_PLAIN,
		    value_if(largest != NO_SIZE, value_unsigned(group_least_size(by, largest))));
	grouped_put(row, "max_bytes", COLUMN_PLAIN, value_of_size(largest));
}

struct placed {
	int64_t median;
	size_t place;
	const void *group;
};

static int slowest_first(const void *left, const void *right)
{
	const struct placed *a = left, *b = right;

	return COMPARE(b->median, a->median) ?: COMPARE(a->place, b->place);
}

static void keep_slowest(const struct grouped *table, const void **groups, size_t count,
			 size_t limit)
{
	struct placed *placed = memory_resize(NULL, count, sizeof(*placed));

	for (size_t i = 0; i < count; i++)
		placed[i] = (struct placed){ table->median(groups[i]), i, groups[i] };
	qsort(placed, count, sizeof(*placed), slowest_first);
	for (size_t i = 0; i < count; i++)
		groups[i] = i < limit ? placed[i].group : NULL;
	free(placed);
}

void grouped_print(const struct grouped *table, void *groups, enum format format, size_t limit)
{
	struct grouped_row heading = { table, .for_people = format == FORMAT_TEXT }, row = heading;
	const void **each = groups;
	struct table *printed;
	size_t count = 0;
	bool is_cut;

	while (each[count])
		count++;
	is_cut = row.for_people && count > limit;
	if (is_cut)
		keep_slowest(table, each, count, limit);
	table->fill(&heading, table->blank);
	printed = table_open(format, heading.columns, heading.count);
	for (; *each; each++) {
		row.count = 0;
		table->fill(&row, *each);
		table_row(printed, row.cells);
	}
	table_close(printed);
	if (is_cut)
		printf("These are the slowest %zu of %zu; --limit gives more.\n", limit, count);
}
