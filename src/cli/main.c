/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The efa-trace command: chooses a sub-command. */

#include "config.h"

#include <err.h>
#include <stdio.h>
#include <string.h>

#include "cli/command.h"
#include "efa_tp_config.h"

static const struct command *const commands[] = { &record_command,
						  &snapshot_command,
						  &top_command,
						  &check_command,
						  &doctor_command,
						  &report_command,
						  &view_command,
						  &messages_command,
						  &diff_command,
						  &info_command,
						  &dump_command,
						  &latency_command,
						  &path_command,
						  &query_command,
						  &export_command,
						  &soft_command,
						  &run_command,
						  &env_command,
						  NULL };

static void usage(FILE *out)
{
	fputs("Usage: efa-trace COMMAND [OPTION]...\n\n"
	      "Traces libfabric's EFA provider with LTTng, and reads any CTF trace.\n\nCommands:\n",
	      out);
	for (const struct command *const *command = commands; *command; command++)
		fprintf(out, "  %-9s %s\n", (*command)->name, (*command)->summary);
	fputs("\n`efa-trace COMMAND --help` tells more, and `efa-trace --version` the version.\n",
	      out);
}

/* argv[0] is the sub-command's name. */
static int dispatch(int argc, char **argv)
{
	for (const struct command *const *command = commands; *command; command++)
		if (!strcmp(argv[0], (*command)->name))
			return (*command)->run(*command, argc, argv);
	if (argv[0][0] == '-')
		warnx("the command comes first, before %s", argv[0]);
	else
		warnx("there is no command '%s'", argv[0]);
	usage(stderr);
	return EXIT_USAGE;
}

int main(int argc, char **argv)
{
	if (argc < 2) {
		usage(stderr);
		return EXIT_USAGE;
	}
	if (!strcmp(argv[1], "help") && argc > 2)
		return dispatch(2, (char *[]){ argv[2], "--help", NULL });
	if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help")) {
		usage(stdout);
		return command_finish_output();
	}
	if (!strcmp(argv[1], "--version")) {
		printf("%s%s\n", PACKAGE_STRING, EFA_TP_LTTNG ? "" : " (built without LTTng)");
		return command_finish_output();
	}
	return dispatch(argc - 1, argv + 1);
}
