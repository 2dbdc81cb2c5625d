/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* efa-trace soft */

#include "cli/command.h"
#include "launch/environment.h"

static int run(const struct command *command, int argc, char **argv)
{
	struct launch_options options = { .soft = true };
	const struct flag flags[] = { { 0 } };

	options.command = command_parse_program(command, flags, argc, argv);
	return launch_exec(&options);
}

const struct command soft_command = {
	.name = "soft",
	.arguments = "-- CMD [ARG]...",
	.summary = "run a command on the software EFA device, untraced",
	.description =
		"Runs CMD on a software EFA device, so that libfabric's EFA provider works on a\n"
		"machine with no NIC. Its timings say nothing about a NIC's.",
	.example = "efa-trace soft -- fi_info -p efa",
	.run = run,
};
