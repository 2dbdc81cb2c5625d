/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * One LTTng user-space session, controlled through liblttng-ctl. It records only the processes that
 * session_track() has added.
 */

#ifndef RECORD_DAEMON_LTTNG_SESSION_H
#define RECORD_DAEMON_LTTNG_SESSION_H

#include <limits.h>
#include <sys/types.h>

#include "record/shm/buffer_plan.h"
#include "record/shm/runtime_dir.h"
#include "record/shm/shm_trace.h"

/* The start of the error message if the session daemon refuses a valid request. */
#define SESSION_ERROR_PREFIX "LTTng cannot "

/* LTTng writes a session's trace in this subdirectory of its output. */
#define SESSION_UST_DIRECTORY "/ust"

/* All zeros means that there is no session. */
struct ust_session {
	char name[80];
	/* The directory that the session writes to, or "" if it only saves snapshots. */
	char output[PATH_MAX];
	/* The directory of its ring buffers, or "" if that is left to LTTng. */
	char shm_path[2 * RUNTIME_DIR_PATH_SIZE];
	/* A directory with hard links to the ring buffers, or "". */
	char link_path[2 * RUNTIME_DIR_PATH_SIZE];
	/* session_stop() has succeeded: the session was running until we stopped it. */
	bool is_stopped;

	/* The remaining members are valid only in the process that created the session. */
	struct lttng_handle *handle;
	struct lttng_process_attr_tracker_handle *tracker;
	struct shm_trace shm;
	/* The metadata's size at the latest session_flush_metadata(). */
	uint64_t metadata_size;
};

static inline bool session_exists(const struct ust_session *session)
{
	return *session->name;
}

/* What a channel does when its ring buffer is full. */
enum channel_mode {
	MODE_DISCARD,
	MODE_OVERWRITE,
	MODE_BLOCK
};

/*
 * Zeroes the session and names it, without calling the daemon. From here on, any process that has a
 * copy of the struct can end the session.
 */
void session_init(struct ust_session *session, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* For a process that takes the session over from its dead creator. */
void session_forget_handles(struct ust_session *session);

/* The caller has filled in `output` and `shm_path`. End the session even if this fails. */
bool session_create(struct ust_session *session, struct errmsg *errmsg);

/*
 * By itself, LTTng writes the metadata only when a process or the session ends, and no reader can
 * do without it. Call the first function before the session starts, and the second often once `shm`
 * is open. Do not use them for a snapshot's temporary session: LTTng 2.13's daemon leaks 3 KiB at
 * each call.
 */
bool session_set_metadata_timer(struct ust_session *session, struct errmsg *errmsg);
void session_flush_metadata(struct ust_session *session);

bool session_add_channel(struct ust_session *session, const char *channel,
			 struct ring_geometry ring, enum channel_mode mode, struct errmsg *errmsg);

/* `except` is NULL, or a list of patterns that ends with NULL. `filter` may be NULL. */
bool session_add_events(struct ust_session *session, const char *channel, const char *pattern,
			const char *const *except, const char *filter, struct errmsg *errmsg);

void session_remove_events(struct ust_session *session, const char *channel, const char *pattern);

bool session_start(struct ust_session *session, struct errmsg *errmsg);

/* Adds a process to the session's pid tracker. Once this returns, its events are recorded. */
bool session_track(struct ust_session *session, pid_t pid);
void session_untrack(struct ust_session *session, pid_t pid);

bool session_switch_channel(struct ust_session *session, const char *channel, bool on);

/* Saves at most `max_size` bytes under `path`. 0 means no limit. */
bool session_snapshot(struct ust_session *session, const char *path, uint64_t max_size,
		      struct errmsg *errmsg);

/* Returns once no process writes to the session any more. */
void session_stop(struct ust_session *session);

/* Stops the session, and waits until all is on disk. Returns false if another stopped it first. */
bool session_drain(struct ust_session *session);

/* Call after session_drain(). The caller then closes `shm`, and zeroes the session. */
void session_destroy(struct ust_session *session);

/* Drains and destroys the session. Returns the result of session_drain(). */
bool session_end(struct ust_session *session);

/* Call before exit. The daemon logs an error for each destruction that nobody waits for. */
void session_await_destructions(void);

#endif /* RECORD_DAEMON_LTTNG_SESSION_H */
