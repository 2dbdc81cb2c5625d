/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Detects a stalled ring buffer. (This is unrelated to --stall, which flight/flight.c handles.)
 *
 * A process that dies while it writes an event never commits that event. LTTng's consumer cannot
 * get past it, so other processes on that CPU lose all later events. LTTng 2.15 repairs the buffer
 * by itself. With older releases a new session must take over, and the old buffer is read from
 * /dev/shm.
 */

#ifndef RECORD_DAEMON_CONTROL_STALLED_BUFFERS_H
#define RECORD_DAEMON_CONTROL_STALLED_BUFFERS_H

#include "record/daemon/recording/processes.h"

/* The state for one session. It starts as all zeros. */
struct stalled_buffers {
	/* A process has terminated since the buffers were last found intact. */
	bool needs_check;
	/* One of these processes did not call exit(). */
	bool had_abrupt_exit;
	/* A buffer is stalled, but the replacement can wait, since no process is left to write. */
	bool is_deferred;
};

/* Whether stalled_buffers_check() must be called again, even if no process ends or joins. */
static inline bool stalled_buffers_check_is_due(const struct stalled_buffers *stalls)
{
	return stalls->needs_check && !stalls->is_deferred;
}

/* Call this while the processes that have just ended are in PROCESS_TERMINATED. */
void stalled_buffers_on_termination(struct stalled_buffers *stalls,
				    const struct process_list *processes);

/*
 * Returns whether the session must be replaced now. The replacement is deferred while no process is
 * alive, unless one `is_joining`. It is also deferred while a process is stopped.
 */
bool stalled_buffers_check(struct stalled_buffers *stalls, const struct process_list *processes,
			   struct ust_session *session, bool is_joining);

#endif /* RECORD_DAEMON_CONTROL_STALLED_BUFFERS_H */
