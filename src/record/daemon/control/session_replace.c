/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The two sessions overlap, so that no setup is missed; but not their traffic, which would be
 * doubled. */

#include "config.h"

#include "record/daemon/control/session_replace.h"

#include <stdlib.h>

#include "record/daemon/lttng/channels.h"
#include "record/daemon/lttng/stream_files.h"
#include "record/daemon/recording/recording_sessions.h"
#include "record/protocol/disk.h"

void replacement_finish(struct recording *recording)
{
	struct session *previous = &recording->previous;

	sessions_end(recording, previous);
	if (*previous->output) {
		char *trace = text_format("%s" SESSION_TRACE, previous->output);

		streams_await_writers(trace);
		free(trace);
	}
	sessions_finish(recording, previous, recording->replaced_at);
	sessions_await_removal(recording);
}

static bool start(const struct processes *processes, struct session *session, bool hands_over)
{
	struct recording *recording = processes->recording;
	struct errmsg errmsg;

	if (!sessions_create(recording, session, hands_over || recording->is_paused, &errmsg))
		return false;
	if (hands_over)
		channels_count_traffic(session, &recording->order.settings, true);
	for (const struct process *process = processes->first; process; process = process->next)
		if (process->recorded && process->state == PROCESS_ALIVE)
			session_track(session, process->pid);
	return session_start(session, &errmsg);
}

static void undo(struct recording *recording, struct session *session, bool has_previous)
{
	sessions_end(recording, session);
	sessions_await_removal(recording);
	if (*session->output)
		disk_remove(session->output);
	*session = (struct session){ 0 };
	if (!has_previous)
		return;
	*session = recording->previous;
	recording->previous = (struct session){ 0 };
}

bool replacement_start(const struct processes *processes, struct counters *counters,
		       struct session *session)
{
	struct recording *recording = processes->recording;
	struct session *previous = &recording->previous;
	bool replaces = session_exists(session);
	bool hands_over = *session->output && session == sessions_of_traffic(recording) &&
			  !recording->is_paused;

	if (replaces) {
		recording->replaced_at = recording->notes->now();
		*previous = *session;
		*session = (struct session){ 0 };
	}
	if (disk_room(SHM_DIRECTORY) < 2 * recording->buffers.bytes)
		replacement_finish(recording);
	if (!start(processes, session, hands_over)) {
		undo(recording, session, replaces);
		return false;
	}
	if (session_exists(previous))
		session_stop(previous);
	if (hands_over) {
		session_switch_channel(session, CHANNEL_EVENTS, true);
		channels_count_traffic(session, &recording->order.settings, false);
	}
	sessions_attach(recording, session);
	recording_note_start(recording);
	counters_sample(counters, true);
	return true;
}
