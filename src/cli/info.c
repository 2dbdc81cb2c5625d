/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* efa-trace info */

#include "config.h"

#include "cli/reader.h"
#include "output/commands/info.h"

static int run(const struct command *command, int argc, char **argv)
{
	static struct reader reader;
	const struct flag flags[] = { FORMAT_FLAG(reader), READING_FLAGS(reader), { 0 } };
	struct event_counts counts;

	reader_open(&reader, command, command_parse_mixed(command, flags, argc, argv), true);
	reader_start(&reader, false);
	event_counts_collect(&counts, &reader.reading, reader.filter);
	reader_stop();
	info_print(&counts, &reader.reading, &reader.omissions, reader.format);
	event_counts_free(&counts);
	return reader_close(&reader, reader.format != FORMAT_CSV);
}

const struct command info_command = {
	.name = "info",
	.arguments = "[TRACE] [OPTION]...",
	.summary = "count a trace's hosts, processes and events",
	.description =
		"Reads every event of the CTF traces under the directory TRACE, which is the newest\n"
		"here by default, and says what they hold and what was lost.",
	.example = "efa-trace info ~/trace",
	.run = run,
};
