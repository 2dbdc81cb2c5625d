/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* efa-trace snapshot */

#include "cli/command.h"
#include "record/client/snapshot.h"
#include "record/client/wrapper.h"

static int run(const struct command *command, int argc, char **argv)
{
	const struct flag flags[] = { { 0 } };
	char **rest = command_parse(command, flags, argc, argv);

	if (rest[0] && (rest[1] || !*rest[0]))
		command_usage_error(command, "snapshot takes one directory");
	return snapshot_run(rest[0] ?: DEFAULT_OUTPUT) ?: command_finish_output();
}

const struct command snapshot_command = {
	.name = "snapshot",
	.arguments = "[DIR]",
	.summary = "save the flight recorder of a running job",
	.description =
		"Has each node of the job that records in DIR with --flight save its recent past\n"
		"there, and prints the snapshot's directory. It works from any machine that sees DIR.\n"
		"A recording that has reached its size limit has a flight recorder too.\n"
		"DIR is " DEFAULT_OUTPUT " by default. The job carries on.",
	.example = "efa-trace dump \"$(efa-trace snapshot ~/trace)\"",
	.run = run,
};
