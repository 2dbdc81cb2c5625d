/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* efa-trace run */

#include <err.h>

#include "cli/command.h"
#include "cli/tracing.h"
#include "efa_tp_config.h"
#include "launch/environment.h"
#include "launch/nics.h"

static int run(const struct command *command, int argc, char **argv)
{
	struct launch_options options = { .trace = true };
	const struct flag flags[] = { TRACING_FLAGS(options), { 0 } };

	options.command = command_parse_program(command, flags, argc, argv);
	if (EFA_TP_LTTNG && !options.soft && !efa_device_present())
		warnx("no EFA NIC found; running %s all the same (--soft gives it a software device)",
		      options.command[0]);
	return launch_exec(&options);
}

const struct command run_command = {
	.name = "run",
	.arguments = "[--soft] [--force-verbs] [--no-mpi-calls] -- CMD [ARG]...",
	.summary = "run a command with the efa: tracepoints linked in",
	.description =
		"Runs CMD with the efa: tracepoints linked into its libfabric. They record into\n"
		"the LTTng sessions that enable them; with none, CMD just runs.",
	.example = "lttng create && lttng enable-event --userspace 'efa:*' && lttng start\n"
		   "  mpirun -n 2 efa-trace run -- ./app",
	.run = run,
};
