/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Tells whether a signal was sent to the wrapper alone, or to its whole process group.
 *
 * The command has already received a signal of the second kind, and must not get it twice: many
 * programs skip their checkpoint on a second SIGINT or SIGTERM. A signal does not show how it was
 * sent. So an idle process waits in the group, and any signal that it receives was sent to all.
 */

#ifndef RECORD_CLIENT_SIGNAL_DETECTOR_H
#define RECORD_CLIENT_SIGNAL_DETECTOR_H

#include <stdbool.h>
#include <sys/types.h>

struct signal_detector {
	/* The idle process, or -1. */
	pid_t pid;
	/* A socket to that process, or -1. */
	int fd;
};

/* If the process cannot be started, signal_detector_received() always returns false. */
void signal_detector_start(struct signal_detector *detector);

/* Returns whether the idle process has received `signal` too, and clears it there. */
bool signal_detector_received(const struct signal_detector *detector, int signal);
void signal_detector_stop(struct signal_detector *detector);

#endif /* RECORD_CLIENT_SIGNAL_DETECTOR_H */
