/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* efa-trace path */

#include "config.h"

#include <err.h>
#include <stdlib.h>

#include "cli/progress.h"
#include "cli/reader.h"
#include "ctf/merge.h"
#include "output/commands/path.h"

static void list_events(struct reader *reader)
{
	struct ctf_merge *merge = ctf_merge_open(&reader->reading);
	struct path_printer *printer = path_printer_open(reader->trace, reader->format);
	uint64_t count = 0;

	for (const struct ctf_event *event; (event = filter_next(reader->filter, merge)); count++)
		path_printer_add(printer, event);
	progress_stop();
	path_printer_close(printer);
	if (!count)
		warnx("no event passes --where");
	ctf_merge_close(merge);
}

static void measure_steps(struct reader *reader, struct key *key, const char *from)
{
	const struct ctf_trace *trace = reader->trace;
	bool *starts = from ? memory_zalloc(trace->event_class_count, sizeof(bool)) : NULL;
	struct errmsg errmsg;
	struct path_steps steps;

	if ((from && !filter_select_classes(trace, from, starts, &errmsg)) ||
	    !key_bind(key, 0, trace, reader->wanted, &errmsg) ||
	    !key_bind(key, 1, trace, reader->wanted, &errmsg)) {
		free(starts);
		reader_fail(&errmsg);
	}
	for (size_t i = 0; i < trace->event_class_count; i++)
		reader->wanted[i] &= key_is_in(key, 0, trace->event_classes[i]);
	reader_require_times(reader);
	reader_start(reader, false);
	path_steps_measure(&steps, &reader->reading, reader->filter, key, starts);
	progress_stop();
	path_print_steps(&steps, reader->format);
	path_steps_free(&steps);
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
		  option_text, &from },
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
		reader_require_times(&reader);
		reader_start(&reader, true);
		list_events(&reader);
	}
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
