/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Runs the command as a child of the wrapper. Signals and the exit status pass through, so that a
 * launcher or a shell sees the wrapper behave as the command does.
 */

#ifndef RECORD_CLIENT_CHILD_H
#define RECORD_CLIENT_CHILD_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "record/client/signal_detector.h"

struct child {
	pid_t pid;
	/* Readable when child_next_signal() has a signal to return. */
	int signal_fd;
	struct signal_detector detector;
	bool is_stopped;
	/* By clock_now(). Until then, a stop of the command counts as its response to SIGTSTP. */
	uint64_t tstp_deadline;
};

/* Starts the command. From here on, the wrapper receives signals only through `signal_fd`. */
bool child_start(struct child *child, char **command);

/* Returns the next signal that another process has sent to the wrapper, or 0. */
int child_next_signal(const struct child *child);

/* Sends the signal to the command, unless that has already got it through its process group. */
void child_forward_signal(struct child *child, int signal);

/* Returns whether the command has ended. If so, sets `*status` to its wait status. */
bool child_has_ended(struct child *child, int *status);

/* If a signal killed the command, raises it in the wrapper. Otherwise returns the exit status. */
int child_propagate_status(int status);

#endif /* RECORD_CLIENT_CHILD_H */
