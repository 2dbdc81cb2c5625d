/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Chooses a sub-command, or gives the help or the version. */

#include "config.h"

#include "cli/program.h"

#include <err.h>
#include <stdio.h>

#include "efa_tp_config.h"

static void usage(const struct program *program, FILE *out)
{
	fprintf(out, "Usage: %s COMMAND [OPTION]...\n\n%s\n\nCommands:\n", program->name,
		program->description);
	for (const struct command *const *command = program->commands; *command; command++)
		fprintf(out, "  %-9s %s\n", (*command)->name, (*command)->summary);
	fprintf(out, "\nExample:\n  %s\n", program->example);
	fprintf(out, "\n`%s COMMAND --help` tells more, and `%s --version` the version.\n",
		program->name, program->name);
}

/* argv[0] is the sub-command's name. */
static int dispatch(const struct program *program, int argc, char **argv)
{
	for (const struct command *const *command = program->commands; *command; command++)
		if (!strcmp(argv[0], (*command)->name))
			return (*command)->run(*command, argc, argv);
	command_exit_unless_root();
	if (argv[0][0] == '-')
		warnx("the command comes first, before %s", argv[0]);
	else
		warnx("there is no command '%s'", argv[0]);
	usage(program, stderr);
	return EXIT_USAGE;
}

int program_run(const struct program *program, int argc, char **argv)
{
	command_program = program->name;
	command_launcher = program->launcher;
	if (argc < 2) {
		command_exit_unless_root();
		usage(program, stderr);
		return EXIT_USAGE;
	}
	if (!strcmp(argv[1], "help") && argc > 2)
		return dispatch(program, 2, (char *[]){ argv[2], "--help", NULL });
	if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help")) {
		command_exit_unless_root();
		usage(program, stdout);
		return command_finish_output();
	}
	if (!strcmp(argv[1], "--version")) {
		command_exit_unless_root();
		printf("%s%s\n", PACKAGE_STRING, EFA_TP_LTTNG ? "" : " (built without LTTng)");
		return command_finish_output();
	}
	return dispatch(program, argc - 1, argv + 1);
}
