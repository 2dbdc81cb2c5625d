/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What a sub-command is, and the parsing of its arguments. */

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
	/* If it takes no value. */
	bool *set;
	/* If it takes one: its name in the help, and what stores it in `place` or says why not. */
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

/* Set once, before a sub-command runs: as in `struct program`, and the processes that run it. */
extern const char *command_program, *command_launcher;
extern const struct comm *command_comm;

/*
 * Ends the process quietly, unless it leads its team. Every member must come to this: once the
 * leader has the result, or on a fault that all see. The leader then gives the exit status.
 */
void command_exit_unless_root(void);

/*
 * Sets the flags that are given, and returns the arguments after them, or after
 * "--". Exits after --help, and after wrong usage.
 */
char **command_parse(const struct command *command, const struct flag *flags, int argc,
		     char **argv);

/* The same, where options may come before and after the other arguments. */
char **command_parse_mixed(const struct command *command, const struct flag *flags, int argc,
			   char **argv);

/* The same, where those arguments are a command that must be there. */
char **command_parse_program(const struct command *command, const struct flag *flags, int argc,
			     char **argv);

_Noreturn void command_usage_error(const struct command *command, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* Returns the exit status of a command whose result is what it wrote to stdout. */
int command_finish_output(void);

#endif /* CLI_COMMAND_H */
