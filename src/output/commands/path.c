/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* People get an event as `dump` prints it, and programs its columns. */

#include "config.h"

#include "output/commands/path.h"

#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "analysis/event_time.h"
#include "analysis/pending_events.h"
#include "output/format/event_text.h"
#include "output/tables/durations.h"
#include "output/tables/events.h"

/* They come between an event's time and its other columns. */
#define SPANS 2

/* Events come in the order of writing. So many are held back, to be listed by their moments. */
#define HELD_MAX 1024

/* The row of an event. It owns the texts of its cells. */
struct row {
	int64_t time;
	struct ctf_value cells[EVENT_COLUMNS + SPANS];
};

struct path_printer {
	struct column columns[EVENT_COLUMNS + SPANS];
	struct table *table;
	/* The first is for people, and else NULL. */
	struct event_text *formatter;
	struct ctf_origin *origins;
	struct event_time_fields *time_fields;
	struct buffer text, fields;
	/* A ring, in order of time. */
	struct row *held[HELD_MAX];
	size_t oldest, held_count;
	bool has_begun;
	uint64_t first, previous;
};

struct path_printer *path_printer_open(const struct ctf_trace *trace, enum format format)
{
	struct path_printer *printer = memory_zalloc(1, sizeof(*printer));
	struct column *column = printer->columns;

	*column++ = event_columns[EVENT_TIME];
	*column++ = (struct column){ "step_ns", COLUMN_DURATION };
	*column++ = (struct column){ "total_ns", COLUMN_DURATION };
	if (format == FORMAT_TEXT) {
		*column++ = (struct column){ "event", COLUMN_PLAIN };
		printer->formatter = event_text_open(trace);
	} else {
		for (enum event_column which = EVENT_HOST; which < EVENT_COLUMNS; which++)
			*column++ = event_columns[which];
		printer->origins = ctf_origins(trace);
	}
	printer->time_fields = event_time_fields_find(trace);
	printer->table = table_open(format, printer->columns, column - printer->columns);
	return printer;
}

static struct row **held_at(struct path_printer *printer, size_t index)
{
	return &printer->held[(printer->oldest + index) % HELD_MAX];
}

static void print_oldest(struct path_printer *printer)
{
	struct row *row = *held_at(printer, 0);
	uint64_t time = row->time;

	row->cells[0] = value_signed(row->time);
	if (printer->has_begun)
		row->cells[1] = value_signed(time - printer->previous);
	else
		printer->first = time;
	row->cells[2] = value_signed(time - printer->first);
	printer->has_begun = true;
	printer->previous = time;
	table_row(printer->table, row->cells);
	for_each(cell, row->cells, COUNT_OF(row->cells))
		if (cell->kind == VALUE_TEXT)
			free((char *)cell->text);
	free(row);
	printer->oldest++;
	printer->held_count--;
}

static struct ctf_value with_own_text(struct ctf_value cell)
{
	if (cell.kind == VALUE_TEXT)
		cell.text = cell.len ? memory_copy(cell.text, cell.len) : text_format("%s", "");
	return cell;
}

static struct row *row_of(struct path_printer *printer, const struct ctf_event *event)
{
	struct row *row = memory_zalloc(1, sizeof(*row));

	row->time = event_time_of(printer->time_fields, event);
	if (printer->formatter) {
		printer->text.len = 0;
		event_text_body(printer->formatter, event, &printer->text);
		row->cells[1 + SPANS] = with_own_text((struct ctf_value){
			VALUE_TEXT, .text = printer->text.data, .len = printer->text.len - 1 });
		return row;
	}
	for (enum event_column which = EVENT_HOST; which < EVENT_COLUMNS; which++)
		row->cells[which + SPANS] = with_own_text(
			event_cell(event, printer->origins, which,
				   which == EVENT_FIELDS ? &printer->fields : &printer->text));
	return row;
}

void path_printer_add(struct path_printer *printer, const struct ctf_event *event)
{
	struct row *row = row_of(printer, event);
	size_t place;

	if (printer->held_count == HELD_MAX)
		print_oldest(printer);
	for (place = printer->held_count++;
	     place && (*held_at(printer, place - 1))->time > row->time; place--)
		*held_at(printer, place) = *held_at(printer, place - 1);
	*held_at(printer, place) = row;
}

void path_printer_close(struct path_printer *printer)
{
	while (printer->held_count)
		print_oldest(printer);
	table_close(printer->table);
	if (printer->formatter)
		event_text_close(printer->formatter);
	buffer_free(&printer->text);
	buffer_free(&printer->fields);
	free(printer->origins);
	free(printer->time_fields);
	free(printer);
}

void path_print_steps(const struct path_steps *steps, enum format format)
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
		      steps->left_out, PATH_STEPS_MAX);
	if (steps->evicted)
		warnx("a step is left out if %d other keys came during it", PENDING_EVENTS_MAX / 2);
}
