/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* People get an event as `dump` prints it, and programs its columns. */

#include "config.h"

#include "output/trail.h"

#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "analysis/moments.h"
#include "analysis/waiting.h"
#include "output/durations.h"
#include "output/pretty.h"
#include "output/rows.h"

/* They come between an event's time and its other columns. */
#define SPANS 2

/* Events come in the order of writing. So many are held back, to be listed by their moments. */
#define HELD_MAX 1024

/* The row of an event. It owns the texts of its cells. */
struct row {
	int64_t time;
	struct ctf_value cells[EVENT_COLUMNS + SPANS];
};

struct trail {
	struct column columns[EVENT_COLUMNS + SPANS];
	struct table *table;
	/* The first is for people, and else NULL. */
	struct pretty *pretty;
	struct ctf_origin *origins;
	struct moment_fields *moments;
	struct buffer text, fields;
	/* A ring, in order of time. */
	struct row *held[HELD_MAX];
	size_t oldest, held_count;
	bool has_begun;
	uint64_t first, previous;
};

struct trail *trail_open(const struct ctf_trace *trace, enum format format)
{
	struct trail *trail = memory_zalloc(1, sizeof(*trail));
	struct column *column = trail->columns;

	*column++ = event_columns[EVENT_TIME];
	*column++ = (struct column){ "step_ns", COLUMN_DURATION };
	*column++ = (struct column){ "total_ns", COLUMN_DURATION };
	if (format == FORMAT_TEXT) {
		*column++ = (struct column){ "event", COLUMN_PLAIN };
		trail->pretty = pretty_open(trace);
	} else {
		for (enum event_column which = EVENT_HOST; which < EVENT_COLUMNS; which++)
			*column++ = event_columns[which];
		trail->origins = ctf_origins(trace);
	}
	trail->moments = moments_find(trace);
	trail->table = table_open(format, trail->columns, column - trail->columns);
	return trail;
}

static struct row **held_at(struct trail *trail, size_t index)
{
	return &trail->held[(trail->oldest + index) % HELD_MAX];
}

static void print_oldest(struct trail *trail)
{
	struct row *row = *held_at(trail, 0);
	uint64_t time = row->time;

	row->cells[0] = value_signed(row->time);
	if (trail->has_begun)
		row->cells[1] = value_signed(time - trail->previous);
	else
		trail->first = time;
	row->cells[2] = value_signed(time - trail->first);
	trail->has_begun = true;
	trail->previous = time;
	table_row(trail->table, row->cells);
	for_each(cell, row->cells, COUNT_OF(row->cells))
		if (cell->kind == VALUE_TEXT)
			free((char *)cell->text);
	free(row);
	trail->oldest++;
	trail->held_count--;
}

static struct ctf_value with_own_text(struct ctf_value cell)
{
	if (cell.kind == VALUE_TEXT)
		cell.text = cell.len ? memory_copy(cell.text, cell.len) : text_format("%s", "");
	return cell;
}

static struct row *row_of(struct trail *trail, const struct ctf_event *event)
{
	struct row *row = memory_zalloc(1, sizeof(*row));

	row->time = moment_of(trail->moments, event);
	if (trail->pretty) {
		trail->text.len = 0;
		pretty_body(trail->pretty, event, &trail->text);
		row->cells[1 + SPANS] = with_own_text((struct ctf_value){
			VALUE_TEXT, .text = trail->text.data, .len = trail->text.len - 1 });
		return row;
	}
	for (enum event_column which = EVENT_HOST; which < EVENT_COLUMNS; which++)
		row->cells[which + SPANS] = with_own_text(
			event_cell(event, trail->origins, which,
				   which == EVENT_FIELDS ? &trail->fields : &trail->text));
	return row;
}

void trail_add(struct trail *trail, const struct ctf_event *event)
{
	struct row *row = row_of(trail, event);
	size_t place;

	if (trail->held_count == HELD_MAX)
		print_oldest(trail);
	for (place = trail->held_count++; place && (*held_at(trail, place - 1))->time > row->time;
	     place--)
		*held_at(trail, place) = *held_at(trail, place - 1);
	*held_at(trail, place) = row;
}

void trail_close(struct trail *trail)
{
	while (trail->held_count)
		print_oldest(trail);
	table_close(trail->table);
	if (trail->pretty)
		pretty_close(trail->pretty);
	buffer_free(&trail->text);
	buffer_free(&trail->fields);
	free(trail->origins);
	free(trail->moments);
	free(trail);
}

void trail_print_steps(const struct steps *steps, enum format format)
{
	static const struct column columns[] = { { "from", COLUMN_PLAIN },
						 { "to", COLUMN_PLAIN },
						 DURATION_COLUMNS };
	struct table *table = table_open(format, columns, 2 + DURATION_CELLS);

	for (size_t i = 0; i < steps->count; i++) {
		struct ctf_value cells[2 + DURATION_CELLS] = { value_of_text(steps->each[i].from),
							       value_of_text(steps->each[i].to) };

		duration_cells(&steps->each[i].durations, cells + 2);
		table_row(table, cells);
	}
	table_close(table);
	if (format == FORMAT_TEXT)
		printf("\n%" PRIu64 " messages. Percentiles are within 0.4%%.\n", steps->messages);
	if (steps->left_out)
		warnx("%" PRIu64
		      " steps are left out, being of over %d kinds: narrow them with --event",
		      steps->left_out, STEPS_MAX);
	if (steps->given_up)
		warnx("a step is left out if %d other keys came during it", WAITING_MAX / 2);
}
