/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The first session on disk writes in the node's directory, and each later one in session-N there.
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

/* How long another's daemon may take to remove the buffers of a session that has ended. */
#define REMOVAL_PATIENCE (3 * SECOND)

/* LTTng would let the group write in it, whatever the umask. */
static bool make_output(struct recording *recording, struct session *session, struct errmsg *errmsg)
{
	unsigned int number = ++recording->sessions_on_disk;

	snprintf(session->output, sizeof(session->output),
		 number == 1 ? "%.4000s" : "%.4000s/session-%u", recording->path, number);
	errno = disk_make_directories(session->output);
	return !errno || errmsg_set(errmsg, "cannot write in %.900s: %m", recording->path);
}

/* LTTng 2.16's daemon logs an error if it is not there. */
static void make_shm_directory(const struct session *session)
{
	char *path = text_format("%s" SESSION_TRACE, session->shm_path);

	disk_make_directories(path);
	free(path);
}

static bool has_only_totals(const struct recording *recording)
{
	return recording->order.settings.flight || recording->is_past_limit;
}

static bool add_channels(struct recording *recording, struct session *session,
			 struct errmsg *errmsg)
{
	const struct settings *settings = &recording->order.settings;
	const struct buffers *buffers = &recording->buffers;

	if (session == &recording->flight)
		return channels_add_flight(session, settings, buffers, errmsg);
	if (!session_time_metadata(session, errmsg))
		return false;
	if (!has_only_totals(recording))
		return channels_add_full(session, settings, buffers, errmsg);
	return channels_add_totals(session, buffers, errmsg) &&
	       (!recording->has_pending_on_disk || channels_add_pending(session, errmsg));
}

bool sessions_create(struct recording *recording, struct session *session, bool is_paused,
		     struct errmsg *errmsg)
{
	unsigned int number = ++recording->sessions;

	session_name(session, "%s-%u", recording->name, number);
	snprintf(session->shm_path, sizeof(session->shm_path), "%s/session-%u",
		 recording->home.path, number);
	make_shm_directory(session);
	if ((session == &recording->disk && !make_output(recording, session, errmsg)) ||
	    !session_create(session, errmsg) || !add_channels(recording, session, errmsg))
		return false;
	if (session == &recording->disk)
		channels_cut_back(session, recording->cutback);
	if (is_paused && session == sessions_of_traffic(recording) &&
	    !session_switch_channel(session, CHANNEL_EVENTS, false))
		return errmsg_set(errmsg, SESSION_FAULT "turn a channel off");
	return session_track(session, getpid()) ||
	       errmsg_set(errmsg, SESSION_FAULT "add a process to its session");
}

void sessions_attach(struct recording *recording, struct session *session)
{
	if (!session_exists(session))
		return;
	shm_trace_open(&session->shm, session->shm_path);
	if (session == &recording->flight) {
		snprintf(session->links, sizeof(session->links), "%s/flight-%u",
			 recording->home.path, recording->sessions);
		shm_trace_link(&session->shm, session->shm_path, session->links);
		remains_describe(&recording->home, session->links, recording->max_snapshot,
				 &recording->order.directory, &recording->node);
		return;
	}
	if (*recording->daemon.home)
		shm_trace_unlink(&session->shm, session->shm_path);
	session_flush_metadata(session);
	streams_reserve_metadata(session->output);
	disk_copy_permissions(session->output, recording->order.directory.state);
}

struct session *sessions_of_traffic(struct recording *recording)
{
	struct session *session =
		has_only_totals(recording) ? &recording->flight : &recording->disk;

	return session_exists(session) && settings_have_traffic(&recording->order.settings) ?
		       session :
		       NULL;
}

bool sessions_track(struct recording *recording, pid_t pid)
{
	return (!session_exists(&recording->flight) || session_track(&recording->flight, pid)) &&
	       (!session_exists(&recording->disk) || session_track(&recording->disk, pid));
}

void sessions_untrack(struct recording *recording, pid_t pid)
{
	if (session_exists(&recording->flight))
		session_untrack(&recording->flight, pid);
	if (session_exists(&recording->disk))
		session_untrack(&recording->disk, pid);
}

/* LTTng's consumer has written nothing from the unfinished event's sub-buffer on. */
static void recover_stalled(struct recording *recording, struct session *session)
{
	unsigned int stalled = shm_trace_find_stalled(&session->shm, 0);

	if (!stalled)
		return;
	recording->node.outcome.stalled += stalled;
	shm_trace_recover_stalled(&session->shm, session->output, false, recording->notes->now());
	shm_trace_release_stalled(&session->shm);
}

void sessions_await_removal(struct recording *recording)
{
	uint64_t deadline = clock_now() + REMOVAL_PATIENCE;

	if (!*recording->destroyed)
		return;
	while (!access(recording->destroyed, F_OK) && clock_now() < deadline)
		clock_sleep(10 * MILLISECOND);
	disk_remove(recording->destroyed);
	*recording->destroyed = '\0';
}

bool sessions_end(struct recording *recording, struct session *session)
{
	bool is_drained;

	if (!session_exists(session))
		return true;
	sessions_await_removal(recording);
	is_drained = session_drain(session);
	if (*session->output)
		recover_stalled(recording, session);
	/* Another's daemon is left to remove it, or it would log an error for each file. */
	if (*recording->daemon.home || !session->shm.count)
		disk_remove(session->shm_path);
	session_destroy(session);
	text_copy(recording->destroyed, session->shm_path);
	return is_drained;
}

bool sessions_end_all(struct recording *recording)
{
	bool is_whole;

	sessions_end(recording, &recording->previous);
	is_whole = sessions_end(recording, &recording->disk);
	return sessions_end(recording, &recording->flight) && is_whole;
}

static void finish_files(struct recording *recording, struct session *session, uint64_t stopped)
{
	struct outcome *outcome = &recording->node.outcome;
	char *trace = text_format("%s" SESSION_TRACE, session->output);
	struct survey survey = streams_mend(trace, stopped);

	/* A consumer that dies as it starts leaves streams that no reader can use. */
	if (!directory_has_trace(trace, NULL))
		disk_remove(trace);
	disk_copy_permissions(trace, recording->order.directory.state);
	outcome->lost += survey.lost;
	outcome->cut += survey.cut;
	outcome->saw |= survey.has_events ? SAW_EVENTS : 0;
	free(trace);
}

void sessions_finish(struct recording *recording, struct session *session, uint64_t stopped)
{
	if (*session->output)
		finish_files(recording, session, stopped);
	if (*session->links)
		disk_remove(session->links);
	shm_trace_close(&session->shm);
	*session = (struct session){ 0 };
}
