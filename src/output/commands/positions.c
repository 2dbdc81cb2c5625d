/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Text has no heading, and aligns the first three columns. */

#include "config.h"

#include "output/commands/positions.h"

#include <sys/param.h>

#include "model/runtime/describe.h"
#include "output/format/escape.h"
#include "output/format/printer.h"
#include "output/tables/findings.h"

#define GROUPS_SHOWN 10
#define RANGES_SHOWN 3

enum {
	CELL_RANKS,
	CELL_CALL,
	CELL_FRAMES,
	CELL_AWAITED,
	CELLS
};

void put_rank_ranges(const struct process *const *each, size_t count, unsigned int limit,
		     struct buffer *out)
{
	size_t at = 0;

	for (unsigned int ranges = 0; at < count && each[at]->rank >= 0 && ranges < limit;
	     ranges++) {
		int32_t first = each[at]->rank, last = first;

		while (at < count && each[at]->rank >= 0 && each[at]->rank - last <= 1)
			last = each[at++]->rank;
		buffer_format(out, last > first ? "%s%d-%d" : "%s%d", ranges ? ", " : "", first,
			      last);
	}
	if (at && at < count)
		buffer_format(out, " and %zu more", count - at);
}

static void put_processes(const struct job *job, const struct process_list *list,
			  struct buffer *out)
{
	if (list->count == 1) {
		buffer_put(out, process_text(job, *list->each).text);
	} else if ((*list->each)->rank < 0) {
		buffer_format(out, "%zu processes", list->count);
	} else {
		buffer_put(out, "ranks ");
		put_rank_ranges(list->each, list->count, RANGES_SHOWN, out);
	}
}

static void fill_cells(const struct job *job, const struct rank_group *group, struct buffer *cells)
{
	struct buffer raw[CELLS] = { 0 };

	put_processes(job, &group->members, &raw[CELL_RANKS]);
	buffer_format(&raw[CELL_CALL], "%.80s", group->call ?: "-");
	buffer_put(&raw[CELL_FRAMES], group->frames ?: "-");
	if (group->awaited.count) {
		buffer_put(&raw[CELL_AWAITED], "waiting for ");
		put_processes(job, &group->awaited, &raw[CELL_AWAITED]);
	}
	for (size_t i = 0; i < CELLS; i++) {
		escape_for_terminal(buffer_text(&raw[i]), raw[i].len, &cells[i]);
		buffer_free(&raw[i]);
	}
}

/* A last cell is not padded, and so does not widen its column. */
static size_t last_cell(const struct buffer *cells)
{
	return cells[CELL_AWAITED].len ? CELL_AWAITED : CELL_FRAMES;
}

/* The rank at fault is usually in one of the smallest groups. */
void put_positions(const struct job *job, const struct diagnosis *diagnosis, struct buffer *out)
{
	size_t shown = MIN(diagnosis->group_count, GROUPS_SHOWN), widths[CELLS] = { 0 };
	size_t hidden = diagnosis->group_count - shown;
	struct buffer rows[GROUPS_SHOWN][CELLS] = { 0 };

	for (size_t i = 0; i < shown; i++) {
		fill_cells(job, &diagnosis->groups[i < shown / 2 ? i : i + hidden], rows[i]);
		for (size_t j = 0; j < last_cell(rows[i]); j++)
			widths[j] = MAX(widths[j], rows[i][j].len);
	}
	for (size_t i = 0; i < shown; i++) {
		size_t last = last_cell(rows[i]);

		if (hidden && i == shown / 2)
			buffer_format(out, "(%zu more place%s: see --format json)\n", hidden,
				      plural(hidden, "s"));
		for (size_t j = 0; j < last; j++)
			buffer_format(out, "%-*s  ", (int)widths[j], buffer_text(&rows[i][j]));
		buffer_format(out, "%s\n%s", buffer_text(&rows[i][last]),
			      i + 1 == shown ? "\n" : "");
		for_each(cell, rows[i], CELLS)
			buffer_free(cell);
	}
}

void print_positions(const struct diagnosis *diagnosis, struct json *parent)
{
	struct table_printer *printer =
		table_printer_open(&positions_table, 0, FORMAT_JSON, parent);

	for_each(group, diagnosis->groups, diagnosis->group_count)
		table_printer_add(printer, group);
	table_printer_close(printer);
}
