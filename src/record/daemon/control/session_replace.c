/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The two sessions overlap in time, so that no setup event is missed. On disk, only one of them has
 * traffic enabled at a time, since it would otherwise be recorded twice.
 */

#include "config.h"

#include "record/daemon/control/session_replace.h"

#include <stdlib.h>

#include "record/daemon/lttng/channels.h"
#include "record/daemon/lttng/stream_files.h"
#include "record/daemon/recording/lifecycle.h"
#include "record/daemon/recording/recording_sessions.h"
#include "record/protocol/disk.h"

void session_replace_finish(struct recording *recording)
{
	struct ust_session *previous = &recording->sessions.previous;

	recording_end_session(recording, previous);
	if (*previous->output) {
		char *trace = text_format("%s" SESSION_UST_DIRECTORY, previous->output);

		stream_files_await_writers(trace);
		free(trace);
	}
	recording_finish_session(recording, previous, recording->sessions.replaced_at);
	recording_await_shm_removal(recording);
}

static bool start_new_session(const struct process_list *processes, struct ust_session *session,
			      bool takes_over_traffic)
{
	struct recording *recording = processes->recording;
	struct errmsg errmsg;

	if (!recording_create_session(recording, session,
				      takes_over_traffic || recording->is_paused, &errmsg))
		return false;
	if (takes_over_traffic)
		channels_number_traffic(session, &recording->config.settings, true);
	for (const struct job_process *process = processes->first; process; process = process->next)
		if (process->is_tracked && process->state == PROCESS_ALIVE)
			session_track(session, process->pid);
	return session_start(session, &errmsg);
}

static void restore_previous(struct recording *recording, struct ust_session *session,
			     bool has_previous)
{
	recording_end_session(recording, session);
	recording_await_shm_removal(recording);
	if (*session->output)
		disk_remove_tree(session->output);
	*session = (struct ust_session){ 0 };
	if (!has_previous)
		return;
	*session = recording->sessions.previous;
	recording->sessions.previous = (struct ust_session){ 0 };
}

bool session_replace_begin(const struct process_list *processes, struct hw_counters *hw_counters,
			   struct ust_session *session)
{
	struct recording *recording = processes->recording;
	struct ust_session *previous = &recording->sessions.previous;
	bool replaces = session_exists(session);
	bool takes_over_traffic = *session->output &&
				  session == recording_traffic_session(recording) &&
				  !recording->is_paused;

	if (replaces) {
		recording->sessions.replaced_at = recording->emitter->trace_clock();
		*previous = *session;
		*session = (struct ust_session){ 0 };
	}
	if (disk_free_bytes(SHM_DIRECTORY) < 2 * recording->buffers.total_bytes)
		session_replace_finish(recording);
	if (!start_new_session(processes, session, takes_over_traffic)) {
		restore_previous(recording, session, replaces);
		return false;
	}
	if (session_exists(previous))
		session_stop(previous);
	if (takes_over_traffic) {
		session_switch_channel(session, CHANNEL_EVENTS, true);
		channels_number_traffic(session, &recording->config.settings, false);
	}
	recording_attach_session(recording, session);
	recording_emit_start(recording);
	hw_counters_sample(hw_counters, true);
	return true;
}
