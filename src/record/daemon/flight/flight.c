/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Alarms, stalls and requests. One cause gives one snapshot, however many ranks feel it. */

#include "config.h"

#include "record/daemon/flight/flight.h"

#include <sys/wait.h>

#include "record/client/snapshot.h"

/* When one rank dies, its launcher ends the others within a second or two. */
#define AFTERMATH (5 * SECOND)

/* A job that stalls every hour must not fill the disk. Its end is saved all the same. */
#define AUTOMATIC_MAX 16

/* Once a failed rank's wrapper exits, its launcher may kill every node at once. */
#define OTHERS_PATIENCE (20 * SECOND)

#define REQUEST_CHECK (250 * MILLISECOND)
/* How often a process is looked at within --stall, at most. */
#define STALL_CHECKS 16

static void save(struct flight *flight, unsigned int number, const struct request *request)
{
	struct recording *recording = flight->processes->recording;

	/* Readers take from the counters what happened before the flight recorder's memory. */
	if (recording->is_past_limit && flight->counting->is_periodic)
		counting_read_all(flight->counting);
	retention_make_room(&flight->retention, recording, request->reason);
	saving_snapshot(flight->counting, flight->counters, number, request);
	recording->requests = number;
	retention_add(&flight->retention, recording, number, request->reason);
	limit_make_room(flight->limit, retention_size(&flight->retention));
	flight->automatic += request->reason != REASON_REQUEST;
	flight->error_saved |= request->reason == REASON_ERROR;
	if (request->reason == REASON_STALL)
		flight->stall_saved = clock_now();
	if (reason_is_bad_end(request->reason))
		flight->end_saved = clock_now();
}

void flight_serve_requests(struct flight *flight)
{
	struct recording *recording = flight->processes->recording;
	struct request request;

	while (recording->node.flight &&
	       request_read(&recording->order.directory, recording->requests + 1, &request)) {
		if (request.reason == REASON_END)
			recording->requests++;
		else
			save(flight, recording->requests + 1, &request);
	}
}

static bool is_covered(const struct flight *flight, enum reason reason)
{
	if (reason == REASON_ERROR)
		return flight->error_saved;
	return reason_is_bad_end(reason) && flight->end_saved &&
	       clock_now() < flight->end_saved + AFTERMATH;
}

/* If another node has just taken the number, the two causes share its snapshot. */
static void raise_alarm(struct flight *flight, enum reason reason)
{
	const struct recording *recording = flight->processes->recording;
	struct request request = { .reason = reason };
	bool posted;

	if (!recording->node.flight || is_covered(flight, reason))
		return;
	text_copy(request.node, recording->node.name);
	posted = request_post(&recording->order.directory, recording->requests + 1, &request);
	save(flight, recording->requests + 1, &request);
	if (posted && reason_is_bad_end(reason))
		flight->awaited = recording->requests;
}

void flight_await_others(struct flight *flight)
{
	if (!flight->awaited)
		return;
	snapshot_await(&flight->processes->recording->order.directory, flight->awaited,
		       OTHERS_PATIENCE);
	flight->awaited = 0;
	flight->end_saved = clock_now();
}

/* The nodes of a job that ends well share a snapshot, to which each adds its part as it ends. */
void flight_end(struct flight *flight)
{
	const struct recording *recording = flight->processes->recording;
	const struct directory *directory = &recording->order.directory;
	unsigned int number = recording->requests;
	struct request request;
	struct errmsg errmsg;

	if (!recording->is_past_limit || !recording->node.flight ||
	    is_covered(flight, REASON_FAILURE))
		return;
	if (!number || !request_read(directory, number, &request) || request.reason != REASON_END ||
	    request_answer_of(directory, number, recording->node.name, &errmsg) != ANSWER_NONE)
		number++;
	request = (struct request){ .reason = REASON_END };
	text_copy(request.node, recording->node.name);
	request_post(directory, number, &request);
	save(flight, number, &request);
}

void flight_alarm(struct flight *flight, enum reason reason)
{
	if (flight->automatic < AUTOMATIC_MAX || reason == REASON_ERROR)
		raise_alarm(flight, reason);
}

void flight_command_ended(struct flight *flight, int status)
{
	if (status)
		raise_alarm(flight, WIFSIGNALED(status) ? REASON_CRASH : REASON_FAILURE);
}

/* A process that was waiting already at the last such snapshot is in that one. */
static bool finds_stall(struct flight *flight, uint64_t stall, uint64_t now)
{
	bool found = false;

	for (struct process *process = flight->processes->first; process; process = process->next) {
		if (process->state != PROCESS_ALIVE || tables_moved(&process->tables) ||
		    !(tables_spun(&process->tables) || tables_any_pending(&process->tables)))
			process->waiting_since = 0;
		else if (!process->waiting_since)
			process->waiting_since = now;
		else if (process->waiting_since > flight->stall_saved)
			found |= now - process->waiting_since >= stall;
	}
	return found;
}

void flight_tick(struct flight *flight, uint64_t now)
{
	uint64_t stall = flight->processes->recording->order.settings.stall;

	if (now >= flight->next_request_check) {
		flight->next_request_check = now + REQUEST_CHECK;
		flight_serve_requests(flight);
	}
	if (stall && now >= flight->next_stall_check) {
		flight->next_stall_check = now + stall / STALL_CHECKS;
		if (finds_stall(flight, stall, now))
			flight_alarm(flight, REASON_STALL);
	}
}
