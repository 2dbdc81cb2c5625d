/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Keeps the recorder and the session daemon from running out of file descriptors, which would end
 * all recording.
 */

#ifndef RECORD_DAEMON_RECORDING_FD_LIMIT_H
#define RECORD_DAEMON_RECORDING_FD_LIMIT_H

#include <stdbool.h>
#include <sys/types.h>

/* How many connections are accepted at a time. Descriptors are kept free for them. */
#define ACCEPT_BATCH 16

/*
 * Returns the limit on open files that the recorder asks for. A daemon that it starts inherits it.
 */
long fd_limit_wanted(void);

/* Whether the new descriptor `fd` can stay open for as long as a traced process runs. */
bool fd_limit_can_keep(int fd);

/* A stricter test, for a descriptor that is useful but not needed. */
bool fd_limit_can_spare(int fd);

/* Whether the daemon has descriptors for so many more processes. True if `sessiond` is 0. */
bool fd_limit_sessiond_can_accept(pid_t sessiond, long processes);

#endif /* RECORD_DAEMON_RECORDING_FD_LIMIT_H */
