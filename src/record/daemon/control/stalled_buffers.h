/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A process that dies inside an event stalls a ring buffer: LTTng's consumer cannot get past that
 * event, and so the other processes on that CPU lose all later ones. LTTng 2.15 repairs the buffer
 * by itself. Otherwise a new session must take over, and the old buffer is read from /dev/shm.
 */

#ifndef RECORD_DAEMON_CONTROL_STALLED_BUFFERS_H
#define RECORD_DAEMON_CONTROL_STALLED_BUFFERS_H

#include "record/daemon/recording/processes.h"

struct stalled_buffers {
	/* A process has ended since the session's buffers were last found in order. */
	bool needs_check;
	/* One of those did not call exit(). */
	bool had_abrupt_exit;
	/* A buffer is stalled, but no process is left to write to it. */
	bool is_deferred;
};

/* Whether stalled_buffers_check() must be asked again, even if no process ends or joins. */
static inline bool stalled_buffers_check_is_due(const struct stalled_buffers *stalls)
{
	return stalls->needs_check && !stalls->is_deferred;
}

/* Takes note of the processes that are ending. */
void stalled_buffers_on_termination(struct stalled_buffers *stalls,
				    const struct process_list *processes);

/*
 * Returns whether the session must be replaced now. That can wait while no process is alive, unless
 * one `is_joining`. It also waits while a process is stopped.
 */
bool stalled_buffers_check(struct stalled_buffers *stalls, const struct process_list *processes,
			   struct ust_session *session, bool is_joining);

#endif /* RECORD_DAEMON_CONTROL_STALLED_BUFFERS_H */
