/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* efa-trace dump */

#include "config.h"

#include <stdlib.h>

#include "cli/reader.h"
#include "output/commands/parallel_print.h"
#include "output/format/event_text.h"
#include "output/tables/events.h"

struct lines {
	enum format format;
	struct event_text *formatter;
	struct ctf_origin *origins;
	struct buffer fields, context;
};

static void *open_lines(const struct ctf_trace *trace, const void *format)
{
	struct lines *lines = memory_zalloc(1, sizeof(*lines));

	lines->format = *(const enum format *)format;
	lines->formatter = event_text_open(trace);
	lines->origins = ctf_origins(trace);
	return lines;
}

static void print_line(void *state, const struct ctf_event *event, int64_t previous,
		       struct buffer *out)
{
	struct lines *lines = state;
	struct ctf_value cells[EVENT_COLUMNS];

	if (lines->format == FORMAT_TEXT) {
		event_text_line(lines->formatter, event, previous, out);
		return;
	}
	for (enum event_column column = 0; column < EVENT_COLUMNS; column++)
		cells[column] =
			event_cell(event, lines->origins, column,
				   column == EVENT_FIELDS ? &lines->fields : &lines->context);
	if (lines->format == FORMAT_CSV) {
		row_as_csv(cells, EVENT_COLUMNS, out);
	} else {
		row_as_json(event_columns, cells, EVENT_COLUMNS, out);
		buffer_char(out, '\n');
	}
}

static void close_lines(void *state)
{
	struct lines *lines = state;

	event_text_close(lines->formatter);
	buffer_free(&lines->fields);
	buffer_free(&lines->context);
	free(lines->origins);
	free(lines);
}

static int run(const struct command *command, int argc, char **argv)
{
	static struct reader reader;
	const struct flag flags[] = { FORMAT_FLAG(reader), READING_FLAGS(reader), { 0 } };

	reader_open(&reader, command, command_parse_mixed(command, flags, argc, argv), true);
	reader_start(&reader, true);
	/* Just the heading. */
	if (reader.format == FORMAT_CSV)
		table_close(table_open(FORMAT_CSV, event_columns, EVENT_COLUMNS));
	parallel_print_events(
		&reader.reading, reader.filter,
		&(struct event_printer){ open_lines, print_line, close_lines, &reader.format });
	return reader_close(&reader, false);
}

const struct command dump_command = {
	.name = "dump",
	.arguments = "[TRACE] [OPTION]...",
	.summary = "print a trace's events",
	.description =
		"Prints an event a line, in order of time: as babeltrace2 does, as CSV, or as JSON.",
	.example = "efa-trace dump ~/trace --event 'efa:op_*' --where 'len > 65536'",
	.run = run,
};
