/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Defines a sub-command, and parses its arguments. Each sub-command is one file in this directory.
 * reader.h has what the reading commands share, and analysis.h what those with a model share.
 */

#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "base/comm.h"
#include "base/text.h"

#define EXIT_USAGE 2

/* An option. A list of them ends with a NULL name. */
struct flag {
	const char *name, *help;
	/* Its short form, or 0. */
	char letter;
	/* For an option without a value: what it sets to true. */
	bool *set;
	/*
	 * For an option with a value: the value's name in the help, and a parser that stores it in
	 * `place`.
	 */
	const char *value;
	bool (*parse)(const char *text, void *place, struct errmsg *errmsg);
	void *place;
};

struct command {
	const char *name;
	/* What follows the name in the usage line. */
	const char *arguments;
	const char *summary, *description, *example;
	/* argv[0] is the name. Returns the exit status. */
	int (*run)(const struct command *command, int argc, char **argv);
};

extern const struct command soft_command, run_command, env_command, check_command, record_command,
	snapshot_command, top_command, info_command, dump_command, latency_command, path_command,
	query_command, export_command, report_command, messages_command, diff_command,
	doctor_command, view_command;

/*
 * These are set before a sub-command runs. The first two are the `name` and the `launcher` of its
 * struct program.
 */
extern const char *command_program, *command_launcher;
extern const struct comm *command_comm;

/*
 * Exits quietly on every rank but the root, which then gives the exit status. All ranks must call
 * it: once the root has the result, or after an error that all of them see.
 */
void command_exit_unless_root(void);

/*
 * Sets the flags that are given, and returns the arguments after them, or after
 * "--". Exits after --help, and after wrong usage.
 */
char **command_parse(const struct command *command, const struct flag *flags, int argc,
		     char **argv);

/* Like command_parse(), but options may come both before and after the other arguments. */
char **command_parse_mixed(const struct command *command, const struct flag *flags, int argc,
			   char **argv);

/* Like command_parse(), but the other arguments are a command to run, which must be given. */
char **command_parse_program(const struct command *command, const struct flag *flags, int argc,
			     char **argv);

_Noreturn void command_usage_error(const struct command *command, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* Returns the exit status of a command whose result is what it wrote to stdout. */
int command_finish_output(void);

#endif /* CLI_COMMAND_H */
