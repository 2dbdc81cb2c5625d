/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The state of one node's recording: everything that must be cleaned up when it ends.
 *
 * It lies in memory that the worker shares with the supervisor, so that the supervisor can finish
 * the recording if the worker is killed. The two never write to it at the same time. Every part of
 * the daemon may read it; the comment on each member names the files that write it.
 */

#ifndef RECORD_DAEMON_RECORDING_RECORDING_H
#define RECORD_DAEMON_RECORDING_RECORDING_H

#include "record/daemon/events/emitter.h"
#include "record/daemon/lttng/channels.h"
#include "record/daemon/lttng/session.h"
#include "record/daemon/lttng/sessiond.h"
#include "record/daemon/recording/size_budget.h"
#include "record/protocol/node_registry.h"

/* A recording has a session on disk, a flight recorder, or both. */
struct recording_sessions {
	/*
	 * Writes under `trace_path`. It has all events, or only counters and setup if there is a
	 * flight recorder or the size limit has been reached.
	 */
	struct ust_session disk;
	/* The flight recorder: a session in LTTng's snapshot mode. */
	struct ust_session flight;
	/* The former `disk` or `flight`, while a new session replaces it. */
	struct ust_session previous;
	/* When that replacement began, in the trace's clock. */
	uint64_t replaced_at;
	/* The shm path of the session that was destroyed last, until it has been removed; or "". */
	char destroyed_shm_path[2 * RUNTIME_DIR_PATH_SIZE];
	/* The start of every session's name. It is unique to this recorder. */
	char name_prefix[48];
	/* How many sessions have been created as `disk` or `flight`. */
	unsigned int created;
	/* How many have been created as `disk`. */
	unsigned int created_on_disk;
};

/* What reaching the size limit has changed. Sessions that are created later follow it too. */
struct past_limit {
	/* The session on disk has switched from a full trace to counters. */
	bool has_switched;
	/* That session also gets the pending operations, since no flight recorder saves them. */
	bool has_pending_on_disk;
	enum omitted_setup omitted_setup;
};

struct recording {
	/* Received by main.c, and constant. */
	struct recorder_config config;

	/* lifecycle.c sets the members of this group at the start. */
	struct runtime_dir runtime_dir;
	struct sessiond sessiond;
	/* The directory of the node's trace, or "" if there are only snapshots. */
	char trace_path[PATH_MAX];
	/* Valid only in the worker, once recording_start() has run. */
	const struct recorder_emitter *emitter;
	/* The clocks at the start, which each later session repeats. */
	struct clock_sample start_clocks;

	/*
	 * What other nodes and clients see of this node. lifecycle.c sets it, and
	 * control/limit_actions.c may change `has_flight`. Any file may add to `result`.
	 */
	struct node_info node;
	/* Set by lifecycle.c, and again by control/limit_actions.c for a late flight recorder. */
	struct buffer_plan buffers;
	/* Written by recording_sessions.c and control/session_replace.c; lifecycle.c names them. */
	struct recording_sessions sessions;
	/* Set by lifecycle.c. size_budget.h names the later writers. */
	struct size_budget budget;
	/* Written by control/limit_actions.c. */
	struct past_limit past_limit;
	/*
	 * Traffic is off because of --delay or --duration. After the start, control/window.c writes
	 * it.
	 */
	bool is_paused;
	/*
	 * The number of the latest snapshot request that has been handled, or that is older than
	 * the flight recorder. It is set when a flight recorder starts, and the files in flight/
	 * advance it.
	 */
	unsigned int last_request;

	/* For the supervisor: recording_start() has succeeded. Written by main.c. */
	bool has_started;
	/* For the supervisor: recording_close() has finished. Written by lifecycle.c. */
	bool is_closed;
};

#endif /* RECORD_DAEMON_RECORDING_RECORDING_H */
