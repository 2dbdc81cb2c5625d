/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The parent of the recorder's two processes. It normally only waits. If the worker is killed, the
 * supervisor ends the sessions and leaves the trace readable.
 */

#ifndef RECORD_DAEMON_SUPERVISOR_H
#define RECORD_DAEMON_SUPERVISOR_H

#include "record/daemon/recording/recording.h"

/* `worker` is the result of fork(), and negative if that failed. Returns the exit status. */
int supervisor_run(struct recording *recording, pid_t worker);

#endif /* RECORD_DAEMON_SUPERVISOR_H */
