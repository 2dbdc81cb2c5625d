/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Gives an LTTng session (lttng/session.h) its part in the recording: its name, channels and
 * directories at the start, and the repair and accounting of its files at the end.
 */

#ifndef RECORD_DAEMON_RECORDING_RECORDING_SESSIONS_H
#define RECORD_DAEMON_RECORDING_RECORDING_SESSIONS_H

#include "record/daemon/recording/recording.h"

/*
 * Creates `session`, which is the recording's `disk` or `flight`, tracking only this process. The
 * caller starts it. If this fails, the caller must still end it.
 */
bool recording_create_session(struct recording *recording, struct ust_session *session,
			      bool is_paused, struct errmsg *errmsg);

/*
 * Maps the session's ring buffers, and prepares its files. Call it once the session runs and this
 * process has loaded LTTng-UST.
 */
void recording_attach_session(struct recording *recording, struct ust_session *session);

/* Returns the session that has a channel for traffic, or NULL. */
struct ust_session *recording_traffic_session(struct recording *recording);

/* As session_track() and session_untrack(), for both `disk` and `flight`. */
bool recording_track_pid(struct recording *recording, pid_t pid);
void recording_untrack_pid(struct recording *recording, pid_t pid);

/* As session_end(), and also saves what a stalled buffer still holds. */
bool recording_end_session(struct recording *recording, struct ust_session *session);
bool recording_end_all_sessions(struct recording *recording);

/*
 * Waits until the last destroyed session's shm path is gone. Until then the daemon takes no
 * command.
 */
void recording_await_shm_removal(struct recording *recording);

/*
 * For a session that has ended: repairs its files, adds them to the node's result, and zeroes the
 * session. `stop_time` is the trace's clock just before the session stopped, or 0.
 */
void recording_finish_session(struct recording *recording, struct ust_session *session,
			      uint64_t stop_time);

#endif /* RECORD_DAEMON_RECORDING_RECORDING_SESSIONS_H */
