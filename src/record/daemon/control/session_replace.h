/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Starts a session while the job runs, replacing the current one if there is one. That is needed at
 * the size limit, and after a ring buffer has stalled.
 */

#ifndef RECORD_DAEMON_CONTROL_SESSION_REPLACE_H
#define RECORD_DAEMON_CONTROL_SESSION_REPLACE_H

#include "record/daemon/counters/hw_counters.h"
#include "record/daemon/recording/processes.h"

/*
 * `session` is the recording's `disk` or `flight`. The new session gets the channels that the
 * recording now needs, and each process repeats its setup events there. Returns false if it cannot
 * be started. The old session then goes on, unless it had to end first for lack of room in
 * /dev/shm.
 */
bool session_replace_begin(const struct process_list *processes, struct hw_counters *hw_counters,
			   struct ust_session *session);

/* Ends the old session, after session_replace_begin(). It can take half a second. */
void session_replace_finish(struct recording *recording);

#endif /* RECORD_DAEMON_CONTROL_SESSION_REPLACE_H */
