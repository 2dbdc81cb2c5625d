/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* One cause gives one snapshot, however many ranks and nodes it affects. */

#include "config.h"

#include "record/daemon/flight/flight.h"

#include <sys/wait.h>

/* Abnormal ends this close share a snapshot. A launcher ends the other ranks in a second or two. */
#define SAME_END_WINDOW (5 * SECOND)

/* A job that stalls every hour must not fill the disk. A command's end is saved regardless. */
#define AUTOMATIC_SNAPSHOTS_MAX 16

/* How long to wait for other nodes. Once a failed rank exits, the launcher may kill them all. */
#define OTHER_NODES_TIMEOUT (20 * SECOND)

#define REQUEST_CHECK_INTERVAL (250 * MILLISECOND)
/* How many times the processes are checked, at most, within the time of --stall. */
#define STALL_CHECKS 16

static void save_snapshot(struct flight_recorder *flight, unsigned int number,
			  const struct snapshot_request *request)
{
	struct recording *recording = flight->processes->recording;

	/* Readers need current counters for the time that the flight recorder no longer covers. */
	if (recording->past_limit.has_switched && flight->sampler->is_periodic)
		ep_sampler_write_all(flight->sampler);
	retention_make_room(&flight->retention, recording, request->reason);
	snapshot_write(flight->sampler, flight->hw_counters, flight->stacks, number, request);
	recording->last_request = number;
	retention_add(&flight->retention, recording, number, request->reason);
	size_limit_make_room(flight->limit, retention_size(&flight->retention));
	flight->automatic_snapshots += request->reason != REASON_REQUEST;
	flight->has_error_snapshot |= request->reason == REASON_ERROR;
	if (request->reason == REASON_STALL)
		flight->stall_snapshot_time = clock_now();
	if (reason_is_abnormal_end(request->reason))
		flight->end_snapshot_time = clock_now();
}

void flight_serve_requests(struct flight_recorder *flight)
{
	struct recording *recording = flight->processes->recording;
	struct snapshot_request request;

	while (recording->node.has_flight &&
	       snapshot_request_read(&recording->config.directory, recording->last_request + 1,
				     &request)) {
		if (request.reason == REASON_END)
			recording->last_request++;
		else
			save_snapshot(flight, recording->last_request + 1, &request);
	}
}

static bool is_covered_by_snapshot(const struct flight_recorder *flight,
				   enum snapshot_reason reason)
{
	if (reason == REASON_ERROR)
		return flight->has_error_snapshot;
	return reason_is_abnormal_end(reason) && flight->end_snapshot_time &&
	       clock_now() < flight->end_snapshot_time + SAME_END_WINDOW;
}

/* If another node has just taken the request's number, the two causes share that snapshot. */
static void request_and_save(struct flight_recorder *flight, enum snapshot_reason reason)
{
	const struct recording *recording = flight->processes->recording;
	struct snapshot_request request = { .reason = reason };
	bool posted;

	if (!recording->node.has_flight || is_covered_by_snapshot(flight, reason))
		return;
	text_copy(request.node, recording->node.name);
	posted = snapshot_request_post(&recording->config.directory, recording->last_request + 1,
				       &request);
	save_snapshot(flight, recording->last_request + 1, &request);
	if (posted && reason_is_abnormal_end(reason))
		flight->awaited_snapshot = recording->last_request;
}

void flight_await_other_nodes(struct flight_recorder *flight)
{
	if (!flight->awaited_snapshot)
		return;
	snapshot_await_replies(&flight->processes->recording->config.directory,
			       flight->awaited_snapshot, OTHER_NODES_TIMEOUT, NULL);
	flight->awaited_snapshot = 0;
	flight->end_snapshot_time = clock_now();
}

/* The nodes of a job that ends well share a snapshot, to which each adds its part as it ends. */
void flight_save_at_end(struct flight_recorder *flight)
{
	const struct recording *recording = flight->processes->recording;
	const struct trace_dir *directory = &recording->config.directory;
	unsigned int number = recording->last_request;
	struct snapshot_request request;
	struct errmsg errmsg;

	if (!recording->past_limit.has_switched || !recording->node.has_flight ||
	    is_covered_by_snapshot(flight, REASON_FAILURE))
		return;
	if (!number || !snapshot_request_read(directory, number, &request) ||
	    request.reason != REASON_END ||
	    snapshot_reply_read(directory, number, recording->node.name, &errmsg) != REPLY_NONE)
		number++;
	request = (struct snapshot_request){ .reason = REASON_END };
	text_copy(request.node, recording->node.name);
	snapshot_request_post(directory, number, &request);
	save_snapshot(flight, number, &request);
}

void flight_trigger(struct flight_recorder *flight, enum snapshot_reason reason)
{
	if (flight->automatic_snapshots < AUTOMATIC_SNAPSHOTS_MAX || reason == REASON_ERROR)
		request_and_save(flight, reason);
}

void flight_on_command_end(struct flight_recorder *flight, int status)
{
	if (status)
		request_and_save(flight, WIFSIGNALED(status) ? REASON_CRASH : REASON_FAILURE);
}

/*
 * Returns whether a process has waited for `timeout` without a completion. A process that was
 * already waiting at the last stall snapshot does not count again.
 */
static bool detect_stall(struct flight_recorder *flight, uint64_t timeout, uint64_t now)
{
	bool found = false;

	for (struct job_process *process = flight->processes->first; process;
	     process = process->next) {
		uint64_t previous = process->checked_progress;

		process->checked_progress = process_progress(process);
		if (process->state != PROCESS_ALIVE || process->checked_progress != previous ||
		    !(pending_tables_saw_eagain(&process->pending) ||
		      pending_tables_have_ops(&process->pending) ||
		      mpi_table_is_inside(&process->mpi)))
			process->waiting_since = 0;
		else if (!process->waiting_since)
			process->waiting_since = now;
		else if (process->waiting_since > flight->stall_snapshot_time)
			found |= now - process->waiting_since >= timeout;
	}
	return found;
}

void flight_tick(struct flight_recorder *flight, uint64_t now)
{
	uint64_t timeout = flight->processes->recording->config.settings.stall_timeout;

	if (now >= flight->next_request_check) {
		flight->next_request_check = now + REQUEST_CHECK_INTERVAL;
		flight_serve_requests(flight);
	}
	if (timeout && now >= flight->next_stall_check) {
		flight->next_stall_check = now + timeout / STALL_CHECKS;
		if (detect_stall(flight, timeout, now))
			flight_trigger(flight, REASON_STALL);
	}
}
