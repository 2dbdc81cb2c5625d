/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The program behind a command. */

#ifndef LAUNCH_PROGRAM_H
#define LAUNCH_PROGRAM_H

#include <stdbool.h>

/* Calls `visit` with each directory of a variable such as PATH, until it returns true. */
void each_directory_of_variable(const char *variable, bool (*visit)(const char *directory, void *),
				void *arg);

/* Returns the real name of the file that a command would run, to be freed, or NULL. */
char *program_path(const char *command);

/* Whether it starts without the dynamic loader, and so can load no plug-in. */
bool program_is_static(const char *command);

/* Becomes the command. Otherwise returns a shell's exit status for that, after a message. */
int program_exec(char **command);

/* For a child that is to go its own way: closes every descriptor from `first` up. */
void program_close_from(int first);

#endif /* LAUNCH_PROGRAM_H */
