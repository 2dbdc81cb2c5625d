/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The sessions of a recording: where each one writes, and what is left of it when it ends. */

#ifndef RECORD_DAEMON_RECORDING_RECORDING_SESSIONS_H
#define RECORD_DAEMON_RECORDING_RECORDING_SESSIONS_H

#include "record/daemon/recording/recording.h"

/*
 * Creates `session`, which is the recording's `disk` or its `flight`, with only this process in it.
 * The caller starts it. If this fails, end it.
 */
bool sessions_create(struct recording *recording, struct session *session, bool is_paused,
		     struct errmsg *errmsg);

/* Once it runs and this process has loaded LTTng-UST: takes charge of its buffers and files. */
void sessions_attach(struct recording *recording, struct session *session);

/* Returns the session that has a channel for traffic, or NULL. */
struct session *sessions_of_traffic(struct recording *recording);

/* As session_track(), for each session. */
bool sessions_track(struct recording *recording, pid_t pid);
void sessions_untrack(struct recording *recording, pid_t pid);

/* As session_end(), and saves what is in a stalled buffer. */
bool sessions_end(struct recording *recording, struct session *session);
bool sessions_end_all(struct recording *recording);

/* After a session has ended, its daemon takes no command until its shm path is gone. */
void sessions_await_removal(struct recording *recording);

/*
 * For a session that has ended: makes its files readable, adds them to the node's outcome, and
 * zeroes it. `stopped` is the trace's clock just before the session stopped, or 0.
 */
void sessions_finish(struct recording *recording, struct session *session, uint64_t stopped);

#endif /* RECORD_DAEMON_RECORDING_RECORDING_SESSIONS_H */
