/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Makes a snapshot stand alone: with the setup, and with all that is still pending. */

#include "config.h"

#include "record/daemon/flight/snapshot_writer.h"

#include <stdlib.h>
#include <unistd.h>

#include "ctf/walk.h"
#include "record/daemon/lttng/channels.h"
#include "record/daemon/lttng/stream_files.h"
#include "record/protocol/disk.h"

/* More than a record_pending takes. */
#define NOTE_SIZE 96

/* How long a writer that is alive may take to finish an event. */
#define UNFINISHED_PATIENCE (100 * MILLISECOND)

struct snapshot {
	struct recording *recording;
	unsigned int number;
	const struct request *request;
	char *path;
	uint64_t time;
	struct pending_list pending;
	struct survey survey;
	/* Processes whose setup may not all be there. */
	unsigned int incomplete;
	/* It was read from /dev/shm, since LTTng did not save it. */
	bool is_recovered;
	struct errmsg errmsg;
};

static char *path_of(const struct recording *recording, unsigned int number)
{
	return request_node_path(&recording->order.directory, number, recording->node.name);
}

/* LTTng writes the metadata last, and without that a reader refuses all that lies beside it. */
static void discard(struct snapshot *snapshot, const char *path)
{
	const struct recording *recording = snapshot->recording;

	if (disk_room(recording->order.directory.path) < ring_size(recording->buffers.events))
		errmsg_set(&snapshot->errmsg, "the disk is full");
	disk_remove(path);
}

/* The metadata and the pending operations come on top. */
static uint64_t room_for_rings(const struct recording *recording)
{
	return recording->max_snapshot - recording->max_snapshot / 4;
}

/* Returns 0 if all that the rings hold fits. */
static uint64_t max_size_of(const struct recording *recording)
{
	const struct shm_trace *shm = &recording->flight.shm;
	uint64_t subbuffers = shm_trace_subbuffers_within(shm, room_for_rings(recording));

	return subbuffers == UINT64_MAX ? 0 : shm_trace_nominal_size(shm, subbuffers);
}

/* LTTng leaves out the sub-buffer of an unfinished event, which has a dead process's last ones. */
static void recover_stalled(struct snapshot *snapshot)
{
	struct shm_trace *shm = &snapshot->recording->flight.shm;
	struct dirent **entries = NULL;
	int count = shm_trace_find_stalled(shm, UNFINISHED_PATIENCE) ?
			    ctf_list_directory(snapshot->path, &entries) :
			    0;

	for (int i = 0; i < count; i++) {
		char *output = text_format("%s/%s", snapshot->path, entries[i]->d_name);

		shm_trace_recover_stalled(shm, output, true, 0);
		free(output);
		free(entries[i]);
	}
	free(entries);
}

/* For when LTTng's daemon is gone. */
static bool recover_all(struct snapshot *snapshot)
{
	struct errmsg errmsg;
	struct shm_trace shm;

	disk_remove(snapshot->path);
	shm_trace_open(&shm, snapshot->recording->flight.links);
	snapshot->is_recovered = shm_trace_recover(&shm, snapshot->path,
						   room_for_rings(snapshot->recording), &errmsg);
	shm_trace_close(&shm);
	return snapshot->is_recovered;
}

static bool save_rings(struct snapshot *snapshot)
{
	struct recording *recording = snapshot->recording;

	disk_make_directories(snapshot->path);
	if (session_snapshot(&recording->flight, snapshot->path, max_size_of(recording),
			     &snapshot->errmsg)) {
		recover_stalled(snapshot);
	} else if (!recover_all(snapshot)) {
		discard(snapshot, snapshot->path);
		return false;
	}
	snapshot->survey = streams_mend(snapshot->path, 0);
	return true;
}

/*
 * A process repeats its setup for each session that it is added to. One that is stopped
 * would keep LTTng's daemon waiting, and then be dropped by it.
 */
static void repeat_setup(struct snapshot *snapshot, struct session *side,
			 const struct processes *processes, struct counters *counters)
{
	snapshot->incomplete = processes->crashed_and_gone;
	for (const struct process *process = processes->first; process; process = process->next)
		if (process->recorded && process->traced)
			snapshot->incomplete +=
				!process_can_answer(process) || !session_track(side, process->pid);
	recording_note_start(snapshot->recording);
	counters_sample(counters, true);
}

static void name_side(struct session *side, const struct snapshot *snapshot)
{
	session_name(side, "%s-snapshot-%u", snapshot->recording->name, snapshot->number);
}

/*
 * Pending operations, counters, and setup that its rings have forgotten, may be more than
 * any ring holds. So they go to disk through a session on the side, which makes its writers wait.
 * Mostly the rings have forgotten nothing, and the job is left undisturbed.
 */
static bool save_state(struct snapshot *snapshot, struct counting *counting,
		       struct counters *counters)
{
	const struct notes *notes = snapshot->recording->notes;
	const struct pending_list *pending = &snapshot->pending;
	struct ring ring = snapshot->recording->buffers.quiet;
	char *path = text_format("%s/" CHANNEL_SIDE, snapshot->path);
	bool forgotten = snapshot->survey.setup_overwritten, saved, ended;
	bool counted = snapshot->recording->order.settings.flight &&
		       snapshot->recording->order.settings.level == LEVEL_COUNTERS;
	struct errmsg *errmsg = &snapshot->errmsg;
	struct session side;
	uint64_t stopped;

	ring.packets *= SIDE_RINGS;
	while (!forgotten && !counted && ring.packets > 2 &&
	       ring_size(ring) / 4 > pending->count * NOTE_SIZE)
		ring.packets /= 2;
	name_side(&side, snapshot);
	text_copy(side.output, path);
	saved = session_create(&side, errmsg) && channels_add_side(&side, ring, errmsg) &&
		session_start(&side, errmsg);
	if (saved && session_track(&side, getpid())) {
		if (forgotten)
			repeat_setup(snapshot, &side, counting->processes, counters);
		if (counted)
			counting_repeat(counting);
		snapshot->incomplete += counting->forgetful;
		notes->snapshot(snapshot->time, snapshot->number,
				reason_texts[snapshot->request->reason].name,
				snapshot->request->node, pending->count, snapshot->incomplete);
		for (size_t i = 0; i < pending->count; i++)
			notes->pending(pending->each[i].pid, &pending->each[i].op);
	}
	/* One thread of a process repeats its setup and then hears of the stop, in that order. */
	stopped = notes->now();
	ended = session_end(&side);
	if (saved) {
		struct survey survey = streams_mend(path, stopped);

		saved = (ended && survey.streams && !survey.cut && !survey.lost) ||
			errmsg_set(errmsg, "LTTng did not write all pending operations and setup");
	}
	if (!saved)
		discard(snapshot, path);
	free(path);
	return saved;
}

static void conclude(struct snapshot *snapshot, bool saved)
{
	struct recording *recording = snapshot->recording;
	const struct directory *directory = &recording->order.directory;

	if (snapshot->incomplete)
		recording->node.outcome.saw |= SAW_INCOMPLETE;
	disk_copy_permissions(snapshot->path, directory->state);
	request_answer(directory, snapshot->number, recording->node.name,
		       saved ? NULL : &snapshot->errmsg);
	free(snapshot->pending.each);
	free(snapshot->path);
}

/* The tables come first: an operation that begins after that has its start in the rings. */
void saving_snapshot(struct counting *counting, struct counters *counters, unsigned int number,
		     const struct request *request)
{
	const struct processes *processes = counting->processes;
	struct recording *recording = processes->recording;
	struct snapshot snapshot = { .recording = recording,
				     .number = number,
				     .request = request,
				     .path = path_of(recording, number),
				     .time = recording->notes->now() };

	for (const struct process *process = processes->first; process; process = process->next)
		tables_copy_pending(&process->tables, process->pid, &snapshot.pending);
	counters_sample(counters, true);
	recording_note_clocks(recording, "snapshot");
	conclude(&snapshot, save_rings(&snapshot) && (save_state(&snapshot, counting, counters) ||
						      snapshot.is_recovered));
}

/* The keeper may have been in the middle of one that it has not answered. */
static void give_up(struct recording *recording, unsigned int number)
{
	struct snapshot snapshot = { .recording = recording, .number = number };
	struct session side;

	if (request_answer_of(&recording->order.directory, number, recording->node.name,
			      &snapshot.errmsg) != ANSWER_NONE)
		return;
	name_side(&side, &snapshot);
	session_end(&side);
	snapshot.path = path_of(recording, number);
	disk_remove(snapshot.path);
	errmsg_set(&snapshot.errmsg, "its recorder was killed");
	conclude(&snapshot, false);
}

void saving_remains(struct recording *recording)
{
	struct request request = { .reason = REASON_CRASH };
	struct snapshot snapshot = { .recording = recording,
				     .number = requests_count(&recording->order.directory) + 1 };

	while (++recording->requests < snapshot.number)
		give_up(recording, recording->requests);
	text_copy(request.node, recording->node.name);
	request_post(&recording->order.directory, snapshot.number, &request);
	snapshot.path = path_of(recording, snapshot.number);
	conclude(&snapshot, save_rings(&snapshot));
}
