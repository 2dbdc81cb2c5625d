/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* efa-trace dump */

#include "config.h"

#include "cli/reader.h"
#include "output/commands/dump.h"

static int run(const struct command *command, int argc, char **argv)
{
	static struct reader reader;
	const struct flag flags[] = { FORMAT_FLAG(reader), READING_FLAGS(reader), { 0 } };

	reader_open(&reader, command, command_parse_mixed(command, flags, argc, argv), true);
	reader_start(&reader, true);
	dump_print(&reader.reading, reader.filter, reader.format);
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
