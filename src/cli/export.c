/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* efa-trace export */

#include <err.h>
#include <inttypes.h>

#include "cli/progress.h"
#include "cli/reading.h"
#include "sql/query.h"

static int run(const struct command *command, int argc, char **argv)
{
	static struct reader reader;
	const char *path = NULL;
	const struct flag flags[] = {
		{ "output", "the file to write, or to replace", 'o', NULL, "FILE", value_text,
		  &path },
		READING_FLAGS(reader),
		{ 0 },
	};
	char **arguments = command_parse_mixed(command, flags, argc, argv);
	struct problem problem;
	uint64_t events;

	if (!path)
		command_usage_error(command, "export needs -o and the name of a file");
	reader_open(&reader, command, arguments, true);
	reader_start(&reader, false);
	if (!sql_export(&reader.reading, reader.filter, path, &events, &problem))
		reader_fail(&problem);
	progress_stop();
	warnx("wrote %" PRIu64 " events to %s", events, path);
	return reader_close(&reader, false);
}

const struct command export_command = {
	.name = "export",
	.arguments = "[TRACE] -o FILE [OPTION]...",
	.summary = "write a trace as a SQLite file",
	.description =
		"Writes the tables of `efa-trace query` into a SQLite file, for other programs.",
	.example = "efa-trace export ~/trace -o trace.db --event 'efa:op_*'",
	.run = run,
};
