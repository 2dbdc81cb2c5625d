/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* efa-trace env */

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/command.h"
#include "cli/tracing.h"
#include "launch/environment.h"

static void print_export(const char *name, const char *value)
{
	char *quoted = text_quote(value);

	printf("export %s=%s\n", name, quoted);
	free(quoted);
}

static int run(const struct command *command, int argc, char **argv)
{
	struct launch_options options = { .trace = true };
	const struct flag flags[] = { TRACING_FLAGS(options), { 0 } };
	char **rest = command_parse(command, flags, argc, argv);
	struct environment environment;
	struct errmsg errmsg;
	bool built;

	if (*rest)
		command_usage_error(command, "env runs nothing: to run %s, use `efa-trace run`",
				    *rest);
	built = environment_build(&environment, &options, &errmsg);
	if (!built)
		warnx("%s", errmsg.text);
	for (size_t i = 0; built && i < environment.count; i++)
		print_export(environment.variables[i].name, environment.variables[i].value);
	environment_free(&environment);
	return built ? command_finish_output() : EXIT_FAILURE;
}

const struct command env_command = {
	.name = "env",
	.arguments = "[--soft] [--force-verbs] [--no-mpi-calls]",
	.summary = "print the settings of `run` as shell exports",
	.description = "Prints the variables that `efa-trace run` would set, for a job script.",
	.example = "eval \"$(efa-trace env)\"",
	.run = run,
};
