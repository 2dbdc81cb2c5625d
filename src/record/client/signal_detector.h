/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Tells a signal that was sent to the wrapper alone from one sent to its whole group.
 *
 * The command has the second kind already, and many programs take a second SIGINT or
 * SIGTERM as an order to skip their checkpoint. The signal itself does not say which it
 * is. So an idle process stands in the group: what reaches it was sent to all.
 */

#ifndef RECORD_CLIENT_SIGNAL_DETECTOR_H
#define RECORD_CLIENT_SIGNAL_DETECTOR_H

#include <stdbool.h>
#include <sys/types.h>

struct signal_detector {
	pid_t pid;
	int fd;
};

/* If this fails, no signal seems to have reached it. */
void signal_detector_start(struct signal_detector *detector);
bool signal_detector_received(const struct signal_detector *detector, int signal);
void signal_detector_stop(struct signal_detector *detector);

#endif /* RECORD_CLIENT_SIGNAL_DETECTOR_H */
