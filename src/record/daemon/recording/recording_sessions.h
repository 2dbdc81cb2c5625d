/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The sessions of a recording: where each one writes, and what is left of it when it ends. */

#ifndef RECORD_DAEMON_RECORDING_RECORDING_SESSIONS_H
#define RECORD_DAEMON_RECORDING_RECORDING_SESSIONS_H

#include "record/daemon/recording/recording.h"

/*
 * Creates `session`, which is the recording's `disk` or its `flight`, with only this process in it.
 * The caller starts it. If this fails, end it.
 */
bool recording_create_session(struct recording *recording, struct ust_session *session,
			      bool is_paused, struct errmsg *errmsg);

/* Once it runs and this process has loaded LTTng-UST: takes charge of its buffers and files. */
void recording_attach_session(struct recording *recording, struct ust_session *session);

/* Returns the session that has a channel for traffic, or NULL. */
struct ust_session *recording_traffic_session(struct recording *recording);

/* As session_track(), for each session. */
bool recording_track_pid(struct recording *recording, pid_t pid);
void recording_untrack_pid(struct recording *recording, pid_t pid);

/* As session_end(), and saves what is in a stalled buffer. */
bool recording_end_session(struct recording *recording, struct ust_session *session);
bool recording_end_all_sessions(struct recording *recording);

/* After a session has ended, its daemon takes no command until its shm path is gone. */
void recording_await_shm_removal(struct recording *recording);

/*
 * For a session that has ended: makes its files readable, adds them to the node's outcome, and
 * zeroes it. `stopped` is the trace's clock just before the session stopped, or 0.
 */
void recording_finish_session(struct recording *recording, struct ust_session *session,
			      uint64_t stop_time);

#endif /* RECORD_DAEMON_RECORDING_RECORDING_SESSIONS_H */
