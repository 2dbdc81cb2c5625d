/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* One node's recording: all that must be put in order when it ends, in whatever way. */

#ifndef RECORD_DAEMON_RECORDING_RECORDING_H
#define RECORD_DAEMON_RECORDING_RECORDING_H

#include "record/daemon/events/emitter.h"
#include "record/daemon/lttng/channels.h"
#include "record/daemon/lttng/session.h"
#include "record/daemon/lttng/sessiond.h"
#include "record/protocol/node_registry.h"

/* With less room on the disk, not even the metadata and the setup of a session may fit. */
#define DISK_FREE_MIN (1 << 20)

/* So many snapshots fit a node's limit: under --flight; beside the start of a full trace. */
#define SNAPSHOTS_WITH_FLIGHT 2
#define SNAPSHOTS_PAST_LIMIT 4

/* In memory that the keeper shares with the warden. */
struct recording {
	struct recorder_config config;
	struct node_info node;
	struct buffer_plan buffers;
	struct runtime_dir runtime_dir;
	struct sessiond sessiond;

	/* Writes under `path`: all events, or only counters beside a flight recorder or past a
	 * limit. */
	struct ust_session disk;
	struct ust_session flight;
	/* Either of those, while another takes its place. */
	struct ust_session previous;
	/* When that began, in the trace's clock. */
	uint64_t replaced_at;
	/* The shm path of the session that ended last, until it is gone. */
	char destroyed[2 * RUNTIME_DIR_PATH_SIZE];
	/* What the sessions' names start with, and how many there have been: in all; on disk. */
	char name[48];
	unsigned int sessions, sessions_on_disk;

	/* The node's trace, or "" if there are only snapshots. */
	char trace_path[PATH_MAX];
	/* What the disk had free at the start. */
	uint64_t room;
	/* The node's size limit; the same for a snapshot. */
	uint64_t max_size, max_snapshot;
	/* `disk` has only counters, since the limit has been reached. */
	bool is_past_limit;
	/* It also gets the pending operations, since there is no flight recorder to save them. */
	bool has_pending_on_disk;
	enum omitted_setup omitted_setup;
	/* Traffic is not to be recorded now: see --delay and --duration. */
	bool is_paused;
	/* The latest request for a snapshot that has been dealt with, or that came before us. */
	unsigned int last_request;

	/* How far the keeper has come. */
	bool has_started, is_closed;

	/* Once recording_start() has run, and only in the keeper. */
	const struct emitter *emitter;
	struct clock_sample start_clocks;
};

#endif /* RECORD_DAEMON_RECORDING_RECORDING_H */
