/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Keeps the recorder and LTTng's daemon from running out of descriptors, which would end all
 * recording. */

#ifndef RECORD_DAEMON_RECORDING_FD_LIMIT_H
#define RECORD_DAEMON_RECORDING_FD_LIMIT_H

#include <stdbool.h>
#include <sys/types.h>

/* So many connections are accepted at a time. */
#define ACCEPT_BATCH 16

/* The limit on open files that the recorder and its daemon ask for. */
long fd_limit_wanted(void);

/* Whether the new descriptor `fd` can stay open for as long as a process runs. */
bool fd_limit_can_keep(int fd);

/* The same for one that we can do without. */
bool fd_limit_can_spare(int fd);

/* Whether a daemon of ours has descriptors for so many more processes. True if `daemon` is 0. */
bool fd_limit_sessiond_can_accept(pid_t sessiond, long processes);

#endif /* RECORD_DAEMON_RECORDING_FD_LIMIT_H */
