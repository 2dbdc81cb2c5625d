/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* efa-trace check */

#include "check/check.h"
#include "check/probe.h"
#include "cli/command.h"
#include "cli/tracing.h"

static int run(const struct command *command, int argc, char **argv)
{
	struct {
		bool soft;
	} options = { false };
	const struct flag flags[] = { SOFT_FLAG(options), { 0 } };
	bool works;

	if (*command_parse(command, flags, argc, argv))
		command_usage_error(command, "check takes no argument");
	probe_run_if_child();
	works = check_run(options.soft);
	return command_finish_output() ?: !works;
}

const struct command check_command = {
	.name = "check",
	.arguments = "[--soft]",
	.summary = "say whether tracing will work on this machine",
	.description =
		"Tries out the NIC, libfabric, the plug-in and LTTng, and says what to do about\n"
		"any that does not work. Run it where the job will run, in the same environment.",
	.example = "srun -N 1 efa-trace check",
	.run = run,
};
