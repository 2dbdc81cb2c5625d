/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A snapshot must be readable alone, so it has two parts: the flight recorder's ring buffers, and a
 * second trace with the job's state, such as its pending operations.
 */

#include "config.h"

#include "record/daemon/flight/snapshot_writer.h"

#include <stdlib.h>
#include <unistd.h>

#include "ctf/discover.h"
#include "record/daemon/lttng/channels.h"
#include "record/daemon/lttng/stream_files.h"
#include "record/daemon/recording/lifecycle.h"
#include "record/protocol/disk.h"

/* An upper bound of the size of an efa:record_pending, in bytes. */
#define PENDING_EVENT_SIZE 96

/* How long a writer that is alive may take to finish an event. */
#define UNFINISHED_TIMEOUT (100 * MILLISECOND)

struct snapshot_writer {
	struct recording *recording;
	struct stack_watch *stacks;
	unsigned int number;
	const struct snapshot_request *request;
	/* This node's directory in the snapshot. */
	char *path;
	/* When the snapshot was taken, in the trace's clock. */
	uint64_t time;
	struct pending_list pending;
	/* Describes the saved ring buffers. */
	struct stream_summary streams;
	/* How many processes may lack some of their setup events. */
	unsigned int incomplete;
	/* The ring buffers were read from /dev/shm, since LTTng failed to save them. */
	bool is_from_shm;
	struct errmsg errmsg;
};

static char *node_path(const struct recording *recording, unsigned int number)
{
	return snapshot_node_path(&recording->config.directory, number, recording->node.name);
}

/*
 * Removes a partial trace. LTTng writes the metadata last, and a trace without metadata makes a
 * reader refuse the traces beside it too.
 */
static void discard(struct snapshot_writer *writer, const char *path)
{
	const struct recording *recording = writer->recording;

	if (disk_free_bytes(recording->config.directory.path) <
	    ring_size(recording->buffers.events))
		errmsg_set(&writer->errmsg, "the disk is full");
	disk_remove_tree(path);
}

/* A quarter of the snapshot's limit is left for the metadata and the pending operations. */
static uint64_t bytes_for_rings(const struct recording *recording)
{
	return recording->budget.max_snapshot - recording->budget.max_snapshot / 4;
}

/* Returns the size limit to give LTTng for the snapshot, or 0 if everything fits. */
static uint64_t lttng_max_size(const struct recording *recording)
{
	const struct shm_trace *shm = &recording->sessions.flight.shm;
	uint64_t subbuffers = shm_trace_subbuffers_within(shm, bytes_for_rings(recording));

	return subbuffers == UINT64_MAX ? 0 : shm_trace_nominal_size(shm, subbuffers);
}

/*
 * LTTng leaves out a sub-buffer with an unfinished event. It holds the last events of a dead
 * process, so it is read from /dev/shm.
 */
static void recover_stalled(struct snapshot_writer *writer)
{
	struct shm_trace *shm = &writer->recording->sessions.flight.shm;
	struct dirent **entries = NULL;
	int count = shm_trace_find_stalled(shm, UNFINISHED_TIMEOUT) ?
			    ctf_list_directory(writer->path, &entries) :
			    0;

	for (int i = 0; i < count; i++) {
		char *output = text_format("%s/%s", writer->path, entries[i]->d_name);

		shm_trace_recover_stalled(shm, output, true, 0);
		free(output);
		free(entries[i]);
	}
	free(entries);
}

/* Reads all ring buffers from /dev/shm, for when LTTng's session daemon is gone. */
static bool recover_all(struct snapshot_writer *writer)
{
	struct errmsg errmsg;
	struct shm_trace shm;

	disk_remove_tree(writer->path);
	shm_trace_open(&shm, writer->recording->sessions.flight.link_path);
	writer->is_from_shm =
		shm_trace_recover(&shm, writer->path, bytes_for_rings(writer->recording), &errmsg);
	shm_trace_close(&shm);
	return writer->is_from_shm;
}

static bool save_rings(struct snapshot_writer *writer)
{
	struct recording *recording = writer->recording;

	disk_make_directories(writer->path);
	if (session_snapshot(&recording->sessions.flight, writer->path, lttng_max_size(recording),
			     &writer->errmsg)) {
		recover_stalled(writer);
	} else if (!recover_all(writer)) {
		discard(writer, writer->path);
		return false;
	}
	writer->streams = stream_files_repair(writer->path, 0);
	return true;
}

/*
 * A process repeats its setup events in each session that it is added to. Stopped processes are
 * skipped: the session daemon would wait for them, and then drop them.
 */
static void repeat_setup(struct snapshot_writer *writer, struct ust_session *state_session,
			 const struct process_list *processes, struct hw_counters *hw_counters)
{
	writer->incomplete = processes->crashed_and_removed;
	for (const struct job_process *process = processes->first; process; process = process->next)
		if (process->is_tracked && process->has_domain)
			writer->incomplete += !process_is_responsive(process) ||
					      !session_track(state_session, process->pid);
	recording_emit_start(writer->recording);
	hw_counters_sample(hw_counters, true);
}

static void init_state_session(struct ust_session *state_session,
			       const struct snapshot_writer *writer)
{
	session_init(state_session, "%s-snapshot-%u", writer->recording->sessions.name_prefix,
		     writer->number);
}

/*
 * Saves the pending operations, the counters, and any setup that the rings have overwritten. These
 * may be more than a ring holds, so they go to disk through a temporary session with a blocking
 * channel. Usually no setup was overwritten, and then the job's processes take no part.
 */
static bool save_state(struct snapshot_writer *writer, struct ep_sampler *sampler,
		       struct hw_counters *hw_counters)
{
	const struct recorder_emitter *emitter = writer->recording->emitter;
	const struct pending_list *pending = &writer->pending;
	struct ring_geometry ring = writer->recording->buffers.setup;
	char *path = text_format("%s/" CHANNEL_STATE, writer->path);
	bool lacks_setup = writer->streams.setup_overwritten, saved, ended;
	bool has_counters = writer->recording->config.settings.flight &&
			    writer->recording->config.settings.level == LEVEL_COUNTERS;
	struct errmsg *errmsg = &writer->errmsg;
	struct ust_session state_session;
	uint64_t stop_time;

	ring.subbuffer_count *= STATE_RING_FACTOR;
	while (!lacks_setup && !has_counters && ring.subbuffer_count > 2 &&
	       ring_size(ring) / 4 > pending->count * PENDING_EVENT_SIZE)
		ring.subbuffer_count /= 2;
	init_state_session(&state_session, writer);
	text_copy(state_session.output, path);
	saved = session_create(&state_session, errmsg) &&
		channels_add_state(&state_session, ring, errmsg) &&
		session_start(&state_session, errmsg);
	if (saved && session_track(&state_session, getpid())) {
		if (lacks_setup)
			repeat_setup(writer, &state_session, sampler->processes, hw_counters);
		if (has_counters)
			ep_sampler_write_for_snapshot(sampler);
		mpi_sampler_write_for_snapshot(&sampler->mpi);
		code_symbols_repeat(&sampler->processes->symbols);
		writer->incomplete += sampler->has_dropped_retired;
		emitter->record_snapshot(writer->time, writer->number,
					 snapshot_reason_texts[writer->request->reason].name,
					 writer->request->node, pending->count, writer->incomplete);
		for (size_t i = 0; i < pending->count; i++)
			emitter->record_pending(pending->items[i].pid, &pending->items[i].op);
		/* Last, since this takes time in which the saved rings have no events. */
		stack_watch_take_all(writer->stacks,
				     reason_is_abnormal_end(writer->request->reason));
	}
	/* In each process, one LTTng thread first repeats the setup and then handles the stop. */
	stop_time = emitter->trace_clock();
	ended = session_end(&state_session);
	if (saved) {
		struct stream_summary summary = stream_files_repair(path, stop_time);

		saved = (ended && summary.kept && !summary.truncated && !summary.lost_events) ||
			errmsg_set(errmsg, "LTTng did not write all pending operations and setup");
	}
	if (!saved)
		discard(writer, path);
	free(path);
	return saved;
}

static void finish_and_reply(struct snapshot_writer *writer, bool saved)
{
	struct recording *recording = writer->recording;
	const struct trace_dir *directory = &recording->config.directory;

	if (writer->incomplete)
		recording->node.result.flags |= RESULT_SETUP_INCOMPLETE;
	disk_copy_permissions(writer->path, directory->state_path);
	snapshot_reply_write(directory, writer->number, recording->node.name,
			     saved ? NULL : &writer->errmsg);
	free(writer->pending.items);
	free(writer->path);
}

/*
 * The pending tables are copied first: an operation that begins later has its start in the rings.
 */
void snapshot_write(struct ep_sampler *sampler, struct hw_counters *hw_counters,
		    struct stack_watch *stacks, unsigned int number,
		    const struct snapshot_request *request)
{
	const struct process_list *processes = sampler->processes;
	struct recording *recording = processes->recording;
	struct snapshot_writer writer = { .recording = recording,
					  .stacks = stacks,
					  .number = number,
					  .request = request,
					  .path = node_path(recording, number),
					  .time = recording->emitter->trace_clock() };

	for (const struct job_process *process = processes->first; process; process = process->next)
		pending_tables_copy(&process->pending, process->pid, &writer.pending);
	hw_counters_sample(hw_counters, true);
	recording_emit_clocks(recording, "snapshot");
	finish_and_reply(&writer,
			 save_rings(&writer) &&
				 (save_state(&writer, sampler, hw_counters) || writer.is_from_shm));
}

/* Cleans up after a request that the worker may have been in the middle of, and replies to it. */
static void fail_unanswered(struct recording *recording, unsigned int number)
{
	struct snapshot_writer writer = { .recording = recording, .number = number };
	struct ust_session state_session;

	if (snapshot_reply_read(&recording->config.directory, number, recording->node.name,
				&writer.errmsg) != REPLY_NONE)
		return;
	init_state_session(&state_session, &writer);
	session_end(&state_session);
	writer.path = node_path(recording, number);
	disk_remove_tree(writer.path);
	errmsg_set(&writer.errmsg, "its recorder was killed");
	finish_and_reply(&writer, false);
}

void snapshot_write_after_kill(struct recording *recording)
{
	struct snapshot_request request = { .reason = REASON_CRASH };
	struct snapshot_writer writer = {
		.recording = recording,
		.number = snapshot_request_count(&recording->config.directory) + 1
	};

	while (++recording->last_request < writer.number)
		fail_unanswered(recording, recording->last_request);
	text_copy(request.node, recording->node.name);
	snapshot_request_post(&recording->config.directory, writer.number, &request);
	writer.path = node_path(recording, writer.number);
	finish_and_reply(&writer, save_rings(&writer));
}
