/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Starts a session while the job runs, in the place of another if there is one. */

#ifndef RECORD_DAEMON_CONTROL_SESSION_REPLACE_H
#define RECORD_DAEMON_CONTROL_SESSION_REPLACE_H

#include "record/daemon/counters/hw_counters.h"
#include "record/daemon/recording/processes.h"

/*
 * `session` is the recording's `disk` or its `flight`. The new one gets the channels that the
 * recording now calls for, and each process repeats its setup there. If it cannot be started, this
 * returns false, and the old one goes on unless /dev/shm had no room for both.
 */
bool session_replace_begin(const struct process_list *processes, struct hw_counters *hw_counters,
			   struct ust_session *session);

/* Follows that, and ends the old session. It can take half a second. */
void session_replace_finish(struct recording *recording);

#endif /* RECORD_DAEMON_CONTROL_SESSION_REPLACE_H */
