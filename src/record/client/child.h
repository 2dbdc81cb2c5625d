/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Runs the command as a child, so that from outside it seems to be the wrapper itself. */

#ifndef RECORD_CLIENT_CHILD_H
#define RECORD_CLIENT_CHILD_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "record/client/signal_detector.h"

struct child {
	pid_t pid;
	/* Readable when child_next_signal() has something. */
	int signal_fd;
	struct signal_detector detector;
	bool is_stopped;
	/* Until then, its stopping is an answer to SIGTSTP. */
	uint64_t tstp_deadline;
};

/* From here on, this process gets signals only through `signals`. */
bool child_start(struct child *child, char **command);

/* Returns the next signal that came from outside, or 0. */
int child_next_signal(const struct child *child);

/* Sees to it that the command gets that signal, once. */
void child_forward_signal(struct child *child, int signal);

/* Returns whether the command has ended, and then its wait status. */
bool child_has_ended(struct child *child, int *status);

/* Dies of the signal that the command died of. Otherwise returns the exit status. */
int child_propagate_status(int status);

#endif /* RECORD_CLIENT_CHILD_H */
