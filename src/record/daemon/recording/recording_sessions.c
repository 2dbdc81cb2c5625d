/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The first session on disk writes in the node's directory, and later ones in session-N below it.
 */

#include "config.h"

#include "record/daemon/recording/recording_sessions.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/has_trace.h"
#include "record/daemon/lttng/channels.h"
#include "record/daemon/lttng/stream_files.h"
#include "record/protocol/disk.h"
#include "record/shm/orphaned_buffers.h"

/* How long a daemon that is not private may take to remove an ended session's buffers. */
#define REMOVAL_TIMEOUT (3 * SECOND)

/* Creates the output directory here, since LTTng would make it group-writable despite the umask. */
static bool make_output(struct recording *recording, struct ust_session *session,
			struct errmsg *errmsg)
{
	unsigned int number = ++recording->sessions.created_on_disk;

	snprintf(session->output, sizeof(session->output),
		 number == 1 ? "%.4000s" : "%.4000s/session-%u", recording->trace_path, number);
	errno = disk_make_directories(session->output);
	return !errno || errmsg_set(errmsg, "cannot write in %.900s: %m", recording->trace_path);
}

/* LTTng 2.16's daemon logs an error if this directory is missing. */
static void make_shm_directory(const struct ust_session *session)
{
	char *path = text_format("%s" SESSION_UST_DIRECTORY, session->shm_path);

	disk_make_directories(path);
	free(path);
}

static bool disk_has_only_counters(const struct recording *recording)
{
	return recording->config.settings.flight || recording->past_limit.has_switched;
}

static bool add_channels(struct recording *recording, struct ust_session *session,
			 struct errmsg *errmsg)
{
	const struct record_settings *settings = &recording->config.settings;
	const struct buffer_plan *buffers = &recording->buffers;

	if (session == &recording->sessions.flight)
		return channels_add_flight(session, settings, buffers, errmsg);
	if (!session_set_metadata_timer(session, errmsg))
		return false;
	if (!disk_has_only_counters(recording))
		return channels_add_full(session, settings, buffers, errmsg);
	return channels_add_counters_only(session, buffers, errmsg) &&
	       (!recording->past_limit.has_pending_on_disk ||
		channels_add_pending(session, errmsg));
}

bool recording_create_session(struct recording *recording, struct ust_session *session,
			      bool is_paused, struct errmsg *errmsg)
{
	unsigned int number = ++recording->sessions.created;

	session_init(session, "%s-%u", recording->sessions.name_prefix, number);
	snprintf(session->shm_path, sizeof(session->shm_path), "%s/session-%u",
		 recording->runtime_dir.path, number);
	make_shm_directory(session);
	if ((session == &recording->sessions.disk && !make_output(recording, session, errmsg)) ||
	    !session_create(session, errmsg) || !add_channels(recording, session, errmsg))
		return false;
	if (session == &recording->sessions.disk)
		channels_omit_setup(session, recording->past_limit.omitted_setup);
	if (is_paused && session == recording_traffic_session(recording) &&
	    !session_switch_channel(session, CHANNEL_EVENTS, false))
		return errmsg_set(errmsg, SESSION_ERROR_PREFIX "turn a channel off");
	return session_track(session, getpid()) ||
	       errmsg_set(errmsg, SESSION_ERROR_PREFIX "add a process to its session");
}

void recording_attach_session(struct recording *recording, struct ust_session *session)
{
	if (!session_exists(session))
		return;
	shm_trace_open(&session->shm, session->shm_path);
	if (session == &recording->sessions.flight) {
		snprintf(session->link_path, sizeof(session->link_path), "%s/flight-%u",
			 recording->runtime_dir.path, recording->sessions.created);
		shm_trace_link(&session->shm, session->shm_path, session->link_path);
		orphaned_buffers_write_manifest(&recording->runtime_dir, session->link_path,
						recording->budget.max_snapshot,
						&recording->config.directory, &recording->node);
		return;
	}
	if (*recording->sessiond.lttng_home)
		shm_trace_unlink(&session->shm, session->shm_path);
	session_flush_metadata(session);
	stream_files_reserve_metadata(session->output);
	disk_copy_permissions(session->output, recording->config.directory.state_path);
}

struct ust_session *recording_traffic_session(struct recording *recording)
{
	struct ust_session *session = disk_has_only_counters(recording) ?
					      &recording->sessions.flight :
					      &recording->sessions.disk;

	return session_exists(session) && settings_have_traffic(&recording->config.settings) ?
		       session :
		       NULL;
}

bool recording_track_pid(struct recording *recording, pid_t pid)
{
	return (!session_exists(&recording->sessions.flight) ||
		session_track(&recording->sessions.flight, pid)) &&
	       (!session_exists(&recording->sessions.disk) ||
		session_track(&recording->sessions.disk, pid));
}

void recording_untrack_pid(struct recording *recording, pid_t pid)
{
	if (session_exists(&recording->sessions.flight))
		session_untrack(&recording->sessions.flight, pid);
	if (session_exists(&recording->sessions.disk))
		session_untrack(&recording->sessions.disk, pid);
}

/* LTTng's consumer has written nothing from the stalled sub-buffer on, so append that part. */
static void recover_stalled(struct recording *recording, struct ust_session *session)
{
	unsigned int stalled = shm_trace_find_stalled(&session->shm, 0);

	if (!stalled)
		return;
	recording->node.result.stalled_buffers += stalled;
	shm_trace_recover_stalled(&session->shm, session->output, false,
				  recording->emitter->trace_clock());
	shm_trace_release_stalled(&session->shm);
}

void recording_await_shm_removal(struct recording *recording)
{
	uint64_t deadline = clock_now() + REMOVAL_TIMEOUT;

	if (!*recording->sessions.destroyed_shm_path)
		return;
	while (!access(recording->sessions.destroyed_shm_path, F_OK) && clock_now() < deadline)
		clock_sleep(10 * MILLISECOND);
	disk_remove_tree(recording->sessions.destroyed_shm_path);
	*recording->sessions.destroyed_shm_path = '\0';
}

bool recording_end_session(struct recording *recording, struct ust_session *session)
{
	bool is_drained;

	if (!session_exists(session))
		return true;
	recording_await_shm_removal(recording);
	is_drained = session_drain(session);
	if (*session->output)
		recover_stalled(recording, session);
	/*
	 * A daemon that is not private must remove the files itself, or it logs an error for each.
	 */
	if (*recording->sessiond.lttng_home || !session->shm.stream_count)
		disk_remove_tree(session->shm_path);
	session_destroy(session);
	text_copy(recording->sessions.destroyed_shm_path, session->shm_path);
	return is_drained;
}

bool recording_end_all_sessions(struct recording *recording)
{
	bool is_drained;

	recording_end_session(recording, &recording->sessions.previous);
	is_drained = recording_end_session(recording, &recording->sessions.disk);
	return recording_end_session(recording, &recording->sessions.flight) && is_drained;
}

static void finish_files(struct recording *recording, struct ust_session *session,
			 uint64_t stop_time)
{
	struct node_result *result = &recording->node.result;
	char *trace = text_format("%s" SESSION_UST_DIRECTORY, session->output);
	struct stream_summary summary = stream_files_repair(trace, stop_time);

	/* A consumer that dies as it starts leaves streams that no reader can use. */
	if (!directory_has_trace(trace, NULL))
		disk_remove_tree(trace);
	disk_copy_permissions(trace, recording->config.directory.state_path);
	result->lost_events += summary.lost_events;
	result->truncated_streams += summary.truncated;
	result->flags |= summary.has_traffic ? RESULT_HAS_TRAFFIC : 0;
	free(trace);
}

void recording_finish_session(struct recording *recording, struct ust_session *session,
			      uint64_t stop_time)
{
	if (*session->output)
		finish_files(recording, session, stop_time);
	if (*session->link_path)
		disk_remove_tree(session->link_path);
	shm_trace_close(&session->shm);
	*session = (struct ust_session){ 0 };
}
