/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Makes a snapshot stand alone: with the set-up, and with all that is still pending. */

#include "config.h"

#include "recorder/saving.h"

#include <stdlib.h>
#include <unistd.h>

#include "record/folder.h"
#include "recorder/channels.h"
#include "recorder/streams.h"

/* More than a record_pending takes. */
#define NOTE_SIZE 96

struct snapshot {
	struct recording *recording;
	unsigned int number;
	const struct request *request;
	char *path;
	uint64_t time;
	struct pending_list pending;
	struct survey survey;
	struct problem problem;
};

/* LTTng writes the metadata last, and without that a reader refuses all that lies beside it. */
static void discard(struct snapshot *snapshot, const char *path)
{
	const struct recording *recording = snapshot->recording;

	if (room_in(recording->order.folder.path) < ring_size(recording->buffers.events))
		problem_set(&snapshot->problem, "the disk is full");
	folder_remove(path);
}

static bool save_rings(struct snapshot *snapshot)
{
	bool saved =
		session_snapshot(&snapshot->recording->session, snapshot->path, &snapshot->problem);

	if (saved)
		snapshot->survey = streams_mend(snapshot->path, 0, 0);
	else
		discard(snapshot, snapshot->path);
	return saved;
}

/*
 * Mostly the quiet rings still hold everything, and the job need not be disturbed.
 * A process that is stopped would keep LTTng's daemon waiting, and then be dropped by it.
 */
static bool save_rings_with_setup(struct snapshot *snapshot, const struct processes *processes)
{
	bool saved = save_rings(snapshot);

	if (!saved || !snapshot->survey.setup_overwritten)
		return saved;
	folder_remove(snapshot->path);
	if (!processes_any_stopped(processes))
		session_repeat_setup(&snapshot->recording->session, CHANNEL_SETUP);
	recording_note_start(snapshot->recording);
	return save_rings(snapshot);
}

/* There may be more of them than any ring holds, so they go to disk through a session of their own.
 */
static bool save_pending(struct snapshot *snapshot)
{
	const struct notes *notes = snapshot->recording->notes;
	const struct pending_list *pending = &snapshot->pending;
	struct ring ring = snapshot->recording->buffers.quiet;
	char *path = text_format("%s/pending", snapshot->path);
	struct problem *problem = &snapshot->problem;
	struct session session;
	uint64_t stopped;
	bool saved;

	while (ring.packets > 2 && ring_size(ring) / 4 > pending->count * NOTE_SIZE)
		ring.packets /= 2;
	saved = session_create(&session, path, problem) &&
		channels_add_pending(&session, ring, problem) && session_start(&session, problem);
	if (saved && session_track(&session, getpid())) {
		notes->snapshot(snapshot->time, snapshot->number,
				reason_texts[snapshot->request->reason].name,
				snapshot->request->node, pending->count,
				snapshot->survey.setup_overwritten);
		for (size_t i = 0; i < pending->count; i++)
			notes->pending(pending->each[i].pid, &pending->each[i].op);
	}
	stopped = notes->now();
	session_end(&session);
	if (saved) {
		struct survey survey = streams_mend(path, stopped, 0);

		saved = (survey.bytes && !survey.cut && !survey.lost) ||
			problem_set(problem, "LTTng did not write all pending operations");
	}
	if (!saved)
		discard(snapshot, path);
	free(path);
	return saved;
}

static void conclude(struct snapshot *snapshot, bool saved)
{
	struct recording *recording = snapshot->recording;
	const struct folder *folder = &recording->order.folder;

	request_answer(folder, snapshot->number, recording->node.name,
		       saved ? NULL : &snapshot->problem);
	free(snapshot->pending.each);
	free(snapshot->path);
}

/* The tables come first: an operation that begins after that has its start in the rings. */
void saving_snapshot(struct processes *processes, struct counters *counters, unsigned int number,
		     const struct request *request)
{
	struct recording *recording = processes->recording;
	struct snapshot snapshot = { .recording = recording,
				     .number = number,
				     .request = request,
				     .path = recording_snapshot_path(recording, number),
				     .time = recording->notes->now() };

	for (const struct process *process = processes->first; process; process = process->next)
		tables_copy_pending(&process->tables, process->pid, &snapshot.pending);
	counters_sample(counters, true);
	recording_note_clocks(recording, "snapshot");
	conclude(&snapshot, save_rings_with_setup(&snapshot, processes) && save_pending(&snapshot));
}

void saving_remains(struct recording *recording)
{
	struct request request = { .reason = REASON_CRASH };
	struct snapshot snapshot = { .recording = recording,
				     .number = requests_count(&recording->order.folder) + 1 };

	text_copy(request.node, recording->node.name);
	request_post(&recording->order.folder, snapshot.number, &request);
	snapshot.path = recording_snapshot_path(recording, snapshot.number);
	conclude(&snapshot, save_rings(&snapshot));
}
