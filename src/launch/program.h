/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Finds, inspects and executes the program that a command names. */

#ifndef LAUNCH_PROGRAM_H
#define LAUNCH_PROGRAM_H

#include <stdbool.h>

/* Calls `visit` with each directory of a variable such as PATH, until it returns true. */
void each_directory_of_variable(const char *variable, bool (*visit)(const char *directory, void *),
				void *arg);

/* Returns the real path of the file that a command would run, to be freed, or NULL. */
char *program_path(const char *command);

/* Whether the program is linked statically, and so cannot load the plug-in. */
bool program_is_static(const char *command);

/* Executes the command. On failure, warns and returns the exit status that a shell would give. */
int program_exec(char **command);

/* Closes every file descriptor from `first` up, for a child that must hold none of the job's. */
void program_close_from(int first);

#endif /* LAUNCH_PROGRAM_H */
