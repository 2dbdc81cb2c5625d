/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* An LTTng session, through liblttng-ctl. It records only the processes that it is told of. */

#ifndef RECORD_DAEMON_LTTNG_SESSION_H
#define RECORD_DAEMON_LTTNG_SESSION_H

#include <limits.h>
#include <sys/types.h>

#include "record/shm/buffer_plan.h"
#include "record/shm/runtime_dir.h"
#include "record/shm/shm_trace.h"

/* How the problem starts if the daemon has refused what it should accept. */
#define SESSION_ERROR_PREFIX "LTTng cannot "

/* LTTng writes a session's trace in this subdirectory of its output. */
#define SESSION_UST_DIRECTORY "/ust"

/* All zeros is no session. */
struct ust_session {
	char name[80];
	/* Where it writes, or "" if it only saves snapshots. */
	char output[PATH_MAX];
	/* Where its ring buffers are, or "" if that is left to LTTng. */
	char shm_path[2 * RUNTIME_DIR_PATH_SIZE];
	/* Where those have second names, or "". */
	char link_path[2 * RUNTIME_DIR_PATH_SIZE];
	/* It was running until we stopped it. */
	bool is_stopped;

	/* The rest is valid only in the process that created it. */
	struct lttng_handle *handle;
	struct lttng_process_attr_tracker_handle *tracker;
	struct shm_trace shm;
	/* As of session_flush_metadata(). */
	uint64_t metadata_size;
};

static inline bool session_exists(const struct ust_session *session)
{
	return *session->name;
}

/* What a channel does when its ring is full. */
enum channel_mode {
	MODE_DISCARD,
	MODE_OVERWRITE,
	MODE_BLOCK
};

/* Needs no daemon. From here on, any process that has a copy can end the session. */
void session_init(struct ust_session *session, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* For a process that has its copy from one that has died. */
void session_forget_handles(struct ust_session *session);

/* The caller has filled in `output` and `shm_path`. End it even if this fails. */
bool session_create(struct ust_session *session, struct errmsg *errmsg);

/*
 * By itself, LTTng writes the metadata that every reader needs only when a process or the session
 * ends. Call the first before the session starts, and the second often once `shm` is open.
 * Not for the brief session of each snapshot: LTTng 2.13's daemon leaks 3 KiB at each call.
 */
bool session_set_metadata_timer(struct ust_session *session, struct errmsg *errmsg);
void session_flush_metadata(struct ust_session *session);

bool session_add_channel(struct ust_session *session, const char *channel,
			 struct ring_geometry ring, enum channel_mode mode, struct errmsg *errmsg);

/* `except` is a list of patterns that ends with NULL. It and `filter` may be NULL. */
bool session_add_events(struct ust_session *session, const char *channel, const char *pattern,
			const char *const *except, const char *filter, struct errmsg *errmsg);

void session_remove_events(struct ust_session *session, const char *channel, const char *pattern);

bool session_start(struct ust_session *session, struct errmsg *errmsg);

/* Once this returns, the process's events are recorded. */
bool session_track(struct ust_session *session, pid_t pid);
void session_untrack(struct ust_session *session, pid_t pid);

bool session_switch_channel(struct ust_session *session, const char *channel, bool on);

/* Saves at most `max_size` bytes, unless that is 0. */
bool session_snapshot(struct ust_session *session, const char *path, uint64_t max_size,
		      struct errmsg *errmsg);

/* Returns once no process writes to it. */
void session_stop(struct ust_session *session);

/* Stops it, and returns once all is on disk. Returns false if someone else has stopped it first. */
bool session_drain(struct ust_session *session);

/* Follows that. The caller then closes `shm`, and zeroes the session. */
void session_destroy(struct ust_session *session);

/* Both of those. */
bool session_end(struct ust_session *session);

/* Before exit: a daemon logs an error for each ended session whose last word nobody awaits. */
void session_await_destructions(void);

#endif /* RECORD_DAEMON_LTTNG_SESSION_H */
