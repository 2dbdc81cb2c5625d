/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A process that dies inside an event stalls a ring buffer: LTTng's consumer cannot get past that
 * event, and so the other processes on that CPU lose all later ones. LTTng 2.15 repairs the buffer
 * by itself. Otherwise a new session must take over, and the old buffer is read from /dev/shm.
 */

#ifndef RECORD_DAEMON_CONTROL_STALLED_BUFFERS_H
#define RECORD_DAEMON_CONTROL_STALLED_BUFFERS_H

#include "record/daemon/recording/processes.h"

struct stalls {
	/* A process has ended since the session's buffers were last found in order. */
	bool is_suspect;
	/* One of those did not call exit(). */
	bool is_abrupt;
	/* A buffer is stalled, but no process is left to write to it. */
	bool is_put_off;
};

/* Whether stalls_find() must be asked again, even if no process ends or joins. */
static inline bool stalls_are_open(const struct stalls *stalls)
{
	return stalls->is_suspect && !stalls->is_put_off;
}

/* Takes note of the processes that are ending. */
void stalls_suspect(struct stalls *stalls, const struct processes *processes);

/*
 * Returns whether the session must be replaced now. That can wait while no process is alive, unless
 * one `is_joining`. It also waits while a process is stopped.
 */
bool stalls_find(struct stalls *stalls, const struct processes *processes, struct session *session,
		 bool is_joining);

#endif /* RECORD_DAEMON_CONTROL_STALLED_BUFFERS_H */
