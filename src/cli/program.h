/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A program that is a list of sub-commands. */

#ifndef CLI_PROGRAM_H
#define CLI_PROGRAM_H

#include "cli/command.h"

struct program {
	const char *name, *description, *example;
	/* Ends with NULL. */
	const struct command *const *commands;
	/* The launcher that the sub-commands' examples start the program with, or NULL. */
	const char *launcher;
};

/* Runs the sub-command that the arguments name, and returns the exit status. */
int program_run(const struct program *program, int argc, char **argv);

#endif /* CLI_PROGRAM_H */
