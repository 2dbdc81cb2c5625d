/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* efa-trace view */

#include "config.h"

#include <err.h>

#include "cli/progress.h"
#include "cli/reader.h"
#include "record/protocol/rank_list.h"
#include "view/view.h"

static int run(const struct command *command, int argc, char **argv)
{
	static struct reader reader;
	struct view view = { &reader.reading, .max_size = VIEW_SIZE };
	const char *path = NULL;
	const struct flag flags[] = {
		{ "output", "the file to write, or to replace", 'o', NULL, "FILE", option_text,
		  &path },
		{ "ranks", "only these ranks and their messages, such as 0,4,16-31",
		  .value = "LIST", option_ranks, &view.ranks },
		{ "max-size", "leave out detail beyond this size; 12M by default", .value = "SIZE",
		  option_size, &view.max_size },
		READING_FLAGS(reader),
		BINARIES_FLAG,
		{ 0 },
	};
	char **arguments = command_parse_mixed(command, flags, argc, argv);
	struct errmsg errmsg;

	if (!path || !strcmp(path, "-"))
		command_usage_error(command,
				    "view needs -o and the name of a file, such as trace.html");
	if (view.max_size > VIEW_SIZE_MAX)
		command_usage_error(command,
				    "--max-size may be up to 400M: no browser opens a larger page");
	reader_open(&reader, command, arguments, true);
	reader_require_times(&reader);
	view.filter = reader.filter;
	view.events = reader.events;
	view.has_rank = view.ranks ? rank_list_has : NULL;
	view.directory = reader.directory;
	reader_start(&reader, false);
	if (!time_option_resolve(&(struct time_option){ TIME_OPTION_OFFSET, 0 }, reader.trace,
				 &view.zero, &errmsg))
		view.zero = 0;
	if (!view_write(&view, path, &errmsg))
		reader_fail(&errmsg);
	progress_stop();
	warnx("wrote %s (%s%s) for a browser, with %s", path, text_size(view.size).text,
	      view.is_software ? ", software device" : "",
	      view.is_whole ? "every detail" :
			      "part of the detail; --begin, --end and --ranks choose which");
	return reader_close(&reader, false);
}

const struct command view_command = {
	.name = "view",
	.arguments = "[TRACE] -o FILE [OPTION]...",
	.summary = "write a trace as one HTML page",
	.description =
		"The page works offline, and has each view that the trace has data for: findings,\n"
		"messages, events, function calls and the kernel. It sums up the whole trace, and has\n"
		"as much detail as fits. --where and --event choose among the events alone.",
	.example = "efa-trace view ~/trace -o trace.html --begin 2s --end 2.1s --ranks 0-7",
	.run = run,
};
