/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Parses options, and prints --help and usage errors, from a sub-command's description. */

#include "config.h"

#include "cli/command.h"

#include <err.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FLAGS_MAX 24

/* getopt_long() returns this plus a flag's index. */
#define FIRST_FLAG 256

const char *command_program, *command_launcher;
const struct comm *command_comm = &comm_self;

void command_exit_unless_root(void)
{
	if (!comm_is_root(command_comm))
		exit(EXIT_SUCCESS);
}

int command_finish_output(void)
{
	if (!fflush(stdout) && !ferror(stdout))
		return EXIT_SUCCESS;
	warn("cannot write the output");
	return EXIT_FAILURE;
}

static _Noreturn void help(const struct command *command, const struct flag *flags)
{
	command_exit_unless_root();
	printf("Usage: %s %s %s\n\n%s\n\nOptions:\n", command_program, command->name,
	       command->arguments, command->description);
	for (; flags->name; flags++) {
		int width = printf("  ");

		if (flags->letter)
			width += printf("-%c, ", flags->letter);
		width += printf("--%s %s", flags->name, flags->value ?: "");
		printf("%*s%s\n", width < 21 ? 21 - width : 1, "", flags->help);
	}
	printf("  %-18s %s\n\nExample:\n", "-h, --help", "show this help");
	if (command_launcher)
		printf("  %s %s%s\n\n`man %s` and `man efa-trace-%s` tell more.\n",
		       command_launcher, command_program, strchr(command->example, ' '),
		       command_program, command->name);
	else
		printf("  %s\n\n`man efa-trace-%s` tells more.\n", command->example, command->name);
	exit(command_finish_output());
}

void command_usage_error(const struct command *command, const char *format, ...)
{
	va_list args;

	command_exit_unless_root();
	va_start(args, format);
	vwarnx(format, args);
	va_end(args);
	fprintf(stderr, "Usage: %s %s %s\n", command_program, command->name, command->arguments);
	exit(EXIT_USAGE);
}

static void apply_flag(const struct command *command, const struct flag *flag)
{
	struct errmsg errmsg;

	if (flag->set)
		*flag->set = true;
	else if (!flag->parse(optarg, flag->place, &errmsg))
		command_usage_error(command, "--%s %s: %s", flag->name, optarg, errmsg.text);
}

/* With `mixed`, the other arguments are gathered at the front of argv as they come. */
static char **parse(const struct command *command, const struct flag *flags, int argc, char **argv,
		    bool mixed)
{
	int others = 0;
	struct option options[FLAGS_MAX + 2] = { { "help", no_argument, NULL, 'h' } };
	/* With the +, getopt_long() stops at the first argument that is no option. */
	char letters[2 * FLAGS_MAX + 4] = "+:h", *end = strchr(letters, '\0');

	for (int i = 0; i < FLAGS_MAX && flags[i].name; i++) {
		options[i + 1] = (struct option){ flags[i].name,
						  flags[i].set ? no_argument : required_argument,
						  NULL, flags[i].letter ?: FIRST_FLAG + i };
		if (flags[i].letter)
			end += sprintf(end, "%c%s", flags[i].letter, flags[i].set ? "" : ":");
	}

	opterr = 0;
	*letters = mixed ? '-' : '+';
	for (;;) {
		const char *argument = argv[optind];
		int option = getopt_long(argc, argv, letters, options, NULL), i = 0;

		if (option == -1)
			return memmove(argv + optind - others, argv, others * sizeof(*argv));
		if (option == 1) {
			argv[others++] = optarg;
			continue;
		}
		if (option == 'h')
			help(command, flags);
		if (option == ':' || (optarg && !strcmp(optarg, "--")))
			command_usage_error(command, "%s needs a value", argument);
		while (flags[i].name && options[i + 1].val != option)
			i++;
		if (!flags[i].name)
			command_usage_error(command, "%s has no option %s", command->name,
					    argument);
		apply_flag(command, &flags[i]);
	}
}

char **command_parse(const struct command *command, const struct flag *flags, int argc, char **argv)
{
	return parse(command, flags, argc, argv, false);
}

char **command_parse_mixed(const struct command *command, const struct flag *flags, int argc,
			   char **argv)
{
	return parse(command, flags, argc, argv, true);
}

char **command_parse_program(const struct command *command, const struct flag *flags, int argc,
			     char **argv)
{
	char **program = command_parse(command, flags, argc, argv);

	if (!*program)
		command_usage_error(command, "%s needs a command to run", command->name);
	return program;
}
