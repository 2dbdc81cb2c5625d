/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* efa-trace export */

#include "config.h"

#include <err.h>
#include <inttypes.h>

#include "cli/analysis.h"
#include "cli/progress.h"
#include "export/perfetto.h"
#include "sql/export.h"

enum {
	TO_SQLITE,
	TO_PERFETTO,
	BY_NAME
};

static bool parse_format(const char *text, void *place, struct errmsg *errmsg)
{
	return option_choice(text, (const char *[]){ "sqlite", "perfetto" }, BY_NAME, place,
			     errmsg);
}

static int to_sqlite(struct reader *reader, const struct command *command, char **arguments,
		     const char *path)
{
	struct errmsg errmsg;
	uint64_t events;

	reader_open(reader, command, arguments, true);
	reader_start(reader, false);
	if (!sql_export(&reader->reading, reader->filter, path, &events, &errmsg))
		reader_fail(&errmsg);
	progress_stop();
	warnx("wrote %" PRIu64 " events to %s, for SQLite", events, path);
	return reader_close(reader, false);
}

static int to_perfetto(struct analysis *analysis, const struct command *command, char **arguments,
		       const char *path)
{
	struct errmsg errmsg;
	uint64_t messages;

	if (analysis->reader.events)
		command_usage_error(
			command,
			"Perfetto gets messages and not events, so choose them with --where");
	analysis->filter = analysis->reader.filter;
	analysis->reader.filter = NULL;
	analysis_open(analysis, command, arguments);
	analysis_require_messages(analysis);
	if (!perfetto_export(&analysis->model, &analysis->selection, path, &messages, &errmsg))
		reader_fail(&errmsg);
	progress_stop();
	warnx("wrote %" PRIu64 " messages%s to %s, which ui.perfetto.dev opens", messages,
	      analysis->model.job.is_software ? " (software device)" : "", path);
	return analysis_close(analysis, false);
}

static int run(const struct command *command, int argc, char **argv)
{
	static struct analysis analysis;
	unsigned int format = BY_NAME;
	const char *path = NULL;
	const struct flag flags[] = {
		{ "output", "the file to write, or to replace", 'o', NULL, "FILE", option_text,
		  &path },
		{ "format", "sqlite, or perfetto, which is the default for FILE.json",
		  .value = "FORMAT", parse_format, &format },
		READING_FLAGS(analysis.reader),
		BINARIES_FLAG,
		{ 0 },
	};
	char **arguments = command_parse_mixed(command, flags, argc, argv);

	if (!path)
		command_usage_error(command, "export needs -o and the name of a file");
	if (!strcmp(path, "-"))
		command_usage_error(
			command,
			"export writes a file; `efa-trace query` and `messages` write to stdout");
	if (format == TO_PERFETTO ||
	    (format == BY_NAME &&
	     text_list_has(".json .pftrace .perfetto-trace", " ", strrchr(path, '.') ?: "none")))
		return to_perfetto(&analysis, command, arguments, path);
	return to_sqlite(&analysis.reader, command, arguments, path);
}

const struct command export_command = {
	.name = "export",
	.arguments = "[TRACE] -o FILE [OPTION]...",
	.summary = "write a trace as a SQLite file, or for Perfetto",
	.description =
		"Writes the tables of `efa-trace query` into a SQLite file. For Perfetto, writes a track\n"
		"for each rank and an arrow for each message; --where then chooses messages.",
	.example = "efa-trace export ~/trace -o trace.json --begin 2s --end 2.1s",
	.run = run,
};
