/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Events arrive in the order in which they were written, and are listed by when they happened. */

#include "config.h"

#include "output/commands/path.h"

#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "analysis/event_time.h"
#include "analysis/pending_events.h"
#include "output/format/event_text.h"
#include "output/tables/events.h"
#include "output/tables/latency.h"

/* This many rows are held back, so that an event that was written late can go before them. */
#define HELD_MAX 1024

struct path_printer {
	struct table_printer *table;
	/* Only for text. */
	struct event_text *formatter;
	/* Only for CSV and JSON. */
	struct ctf_origin *origins;
	struct event_time_fields *time_fields;
	struct buffer scratch;
	/* A ring of rows, in order of time. Each row owns its texts. */
	struct path_event_row *held[HELD_MAX];
	size_t oldest, held_count;
	/* The times of the first and of the latest row that was printed, if `has_printed`. */
	uint64_t first, previous;
	bool has_printed;
};

struct path_printer *path_printer_open(const struct ctf_trace *trace, enum format format)
{
	struct path_printer *printer = memory_zalloc(1, sizeof(*printer));

	if (format == FORMAT_TEXT)
		printer->formatter = event_text_open(trace);
	else
		printer->origins = ctf_origins(trace);
	printer->time_fields = event_time_fields_find(trace);
	printer->table = table_printer_open(&path_events_table, 0, format, NULL);
	return printer;
}

static struct path_event_row **held_at(struct path_printer *printer, size_t index)
{
	return &printer->held[(printer->oldest + index) % HELD_MAX];
}

static struct ctf_value copy_value(struct ctf_value value)
{
	if (value.kind == VALUE_TEXT)
		value.text = value.len ? memory_copy(value.text, value.len) : text_format("%s", "");
	return value;
}

static void free_value(const struct ctf_value *value)
{
	if (value->kind == VALUE_TEXT)
		free((char *)value->text);
}

static void print_oldest(struct path_printer *printer)
{
	struct path_event_row *row = *held_at(printer, 0);
	uint64_t time = row->time;

	if (printer->has_printed)
		row->step = value_signed(time - printer->previous);
	else
		printer->first = time;
	row->total = time - printer->first;
	printer->has_printed = true;
	printer->previous = time;
	table_printer_add(printer->table, row);
	for (size_t i = 0; i < events_table.count; i++)
		free_value(&row->cells[i]);
	free_value(&row->line);
	free(row);
	printer->oldest++;
	printer->held_count--;
}

static struct path_event_row *row_of(struct path_printer *printer, const struct ctf_event *event)
{
	struct path_event_row *row =
		memory_zalloc(1, sizeof(*row) + events_table.count * sizeof(*row->cells));
	struct event_row source = { event, printer->origins };
	struct buffer *scratch = &printer->scratch;

	row->time = event_time_of(printer->time_fields, event);
	if (printer->formatter) {
		scratch->len = 0;
		event_text_body(printer->formatter, event, scratch);
		/* The newline is left out. */
		row->line = copy_value((struct ctf_value){ VALUE_TEXT, .text = scratch->data,
							   .len = scratch->len - 1 });
		return row;
	}
	for (size_t i = 0; i < events_table.count; i++)
		row->cells[i] = copy_value(
			table_get(&events_table, &events_table.columns[i], &source, scratch));
	return row;
}

void path_printer_add(struct path_printer *printer, const struct ctf_event *event)
{
	struct path_event_row *row = row_of(printer, event);
	size_t at;

	if (printer->held_count == HELD_MAX)
		print_oldest(printer);
	for (at = printer->held_count++; at && (*held_at(printer, at - 1))->time > row->time; at--)
		*held_at(printer, at) = *held_at(printer, at - 1);
	*held_at(printer, at) = row;
}

void path_printer_close(struct path_printer *printer)
{
	while (printer->held_count)
		print_oldest(printer);
	table_printer_close(printer->table);
	if (printer->formatter)
		event_text_close(printer->formatter);
	buffer_free(&printer->scratch);
	free(printer->origins);
	free(printer->time_fields);
	free(printer);
}

void path_print_steps(const struct path_steps *steps, enum format format)
{
	struct table_printer *printer = table_printer_open(&path_steps_table, 0, format, NULL);

	for_each(step, steps->each, steps->count)
		table_printer_add(printer, step);
	table_printer_close(printer);
	if (format == FORMAT_TEXT)
		printf("\n%" PRIu64 " messages. Percentiles are within 0.4%%.\n", steps->messages);
	if (steps->left_out)
		warnx("%" PRIu64
		      " steps are left out, being of over %d kinds: narrow them with --event",
		      steps->left_out, PATH_STEPS_MAX);
	if (steps->evicted)
		warnx("a step is left out if %d other keys came during it", PENDING_EVENTS_MAX / 2);
}
