/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* efa-trace path */

#include "config.h"

#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "analysis/steps.h"
#include "analysis/waiting.h"
#include "cli/progress.h"
#include "cli/reading.h"
#include "ctf/merge.h"
#include "output/durations.h"
#include "output/pretty.h"
#include "output/rows.h"

static void list_events(struct reader *reader)
{
	static const struct column for_people[] = { { "time_ns", COLUMN_TIME },
						    { "step_ns", COLUMN_DURATION },
						    { "total_ns", COLUMN_DURATION },
						    { "event", COLUMN_PLAIN } };
	struct column columns[EVENT_COLUMNS + 2] = { for_people[0], for_people[1], for_people[2] };
	bool is_text = reader->format == FORMAT_TEXT;
	struct ctf_merge *merge = ctf_merge_open(&reader->reading);
	struct ctf_origin *origins = ctf_origins(reader->trace);
	struct pretty *pretty = pretty_open(reader->trace);
	struct buffer texts[2] = { 0 };
	uint64_t first = 0, previous = 0, count = 0;
	struct table *table;

	memcpy(columns + 3, event_columns + 1, (EVENT_COLUMNS - 1) * sizeof(*columns));
	table = is_text ? table_open(FORMAT_TEXT, for_people, 4) :
			  table_open(reader->format, columns, EVENT_COLUMNS + 2);
	for (const struct ctf_event *event; (event = filter_next(reader->filter, merge)); count++) {
		struct ctf_value cells[EVENT_COLUMNS + 2] = { value_signed(event->time) };

		if (count)
			cells[1] = value_signed(event->time - previous);
		else
			first = event->time;
		cells[2] = value_signed(event->time - first);
		previous = event->time;
		for (enum event_column column = 1; !is_text && column < EVENT_COLUMNS; column++)
			cells[column + 2] =
				event_cell(event, origins, column, &texts[column == EVENT_FIELDS]);
		if (is_text) {
			texts->len = 0;
			pretty_body(pretty, event, texts);
			cells[3] = (struct ctf_value){ .kind = VALUE_TEXT,
						       .text = texts->data,
						       .len = texts->len - 1 };
		}
		table_row(table, cells);
	}
	progress_stop();
	table_close(table);
	if (!count)
		warnx("no event passes --where");
	buffer_free(&texts[0]);
	buffer_free(&texts[1]);
	pretty_close(pretty);
	ctf_merge_close(merge);
	free(origins);
}

static void print_steps(const struct steps *steps, enum format format)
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

static void measure_steps(struct reader *reader, struct key *key, const char *from)
{
	const struct ctf_trace *trace = reader->trace;
	bool *starts = from ? memory_zeros(trace->class_count, sizeof(bool)) : NULL;
	struct problem problem;
	struct steps steps;

	if ((from && !classes_named(trace, from, starts, &problem)) ||
	    !key_bind(key, 0, trace, reader->wanted, &problem) ||
	    !key_bind(key, 1, trace, reader->wanted, &problem)) {
		free(starts);
		reader_fail(&problem);
	}
	for (size_t i = 0; i < trace->class_count; i++)
		reader->wanted[i] &= key_is_in(key, 0, trace->classes[i]);
	reader_need_times(reader);
	reader_start(reader, false);
	steps_measure(&steps, &reader->reading, reader->filter, key, starts);
	progress_stop();
	print_steps(&steps, reader->format);
	steps_free(&steps);
	free(starts);
}

static int run(const struct command *command, int argc, char **argv)
{
	static struct reader reader;
	static struct key key;
	const char *from = NULL;
	const struct flag flags[] = {
		{ "key", "what the events of one message share, such as ep,op", .value = "FIELDS",
		  reader_parse_key, &key },
		{ "from", "with --key, the event that starts a message", .value = "GLOB",
		  value_text, &from },
		FORMAT_FLAG(reader),
		READING_FLAGS(reader),
		{ 0 },
	};
	char **arguments = command_parse_mixed(command, flags, argc, argv);

	if (!key.count && (from || !reader.filter))
		command_usage_error(command,
				    "path needs --where for one message, or --key for all");
	reader_open(&reader, command, arguments, true);
	if (key.count) {
		measure_steps(&reader, &key, from);
	} else {
		reader_need_times(&reader);
		reader_start(&reader, true);
		list_events(&reader);
	}
	if (reader.format == FORMAT_JSON)
		putchar('\n');
	key_free(&key);
	return reader_close(&reader, false);
}

const struct command path_command = {
	.name = "path",
	.arguments = "[TRACE] --where EXPR | --key FIELDS [OPTION]...",
	.summary = "follow one message through its events, or time each step of all",
	.description =
		"With --where, lists the events that pass, and the time between them. With --key,\n"
		"takes the events with one key for a message, and gives the figures of each step.",
	.example = "efa-trace path ~/trace --where 'ep == 31415 && op == 7'",
	.run = run,
};
