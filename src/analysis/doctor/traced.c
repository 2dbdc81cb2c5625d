/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Makes evidence of the events, and judges only what is too small to matter. */

#include "config.h"

#include <rdma/fi_errno.h>
#include <stdlib.h>
#include <sys/param.h>

#include "analysis/doctor/evidence.h"

/* For each process. Beyond this, those that it has registered are forgotten. */
#define BUFFERS_MAX 4096

struct part {
	struct evidence *evidence;
	struct hash_table accounts, speeds;
	struct arena *arena;
	char padding[CACHE_LINE];
};

static void note_post(struct doings *doings, const struct op *op)
{
	struct post *latest = &doings->latest[op->kind == OP_RECV];

	if (op->number <= latest->number || op->begin == NO_TIME)
		return;
	latest->number = op->number;
	latest->time = op->begin;
	latest->is_open = op->flags & FLAG_MORE && !op->maybe_ended &&
			  (op->end == NO_TIME || op->flags & FLAG_SILENT);
	if (latest->is_open)
		latest->op = *op;
}

/* Returns the entry of that pattern. A new one replaces one that ended before `active`, if any. */
static struct op *entry_of_peek(struct doings *doings, const struct op *op, int64_t active)
{
	size_t place = doings->peek_count;

	for (size_t i = 0; i < doings->peek_count; i++) {
		struct op *peek = &doings->peeks[i];

		if (peek->tag == op->tag && peek->ignore == op->ignore && peek->peer == op->peer)
			return peek;
		if (peek->end < active)
			place = i;
	}
	if (place == PEEKS_MAX) {
		struct op *shared = &doings->peeks[PEEKS_MAX - 1];

		shared->peer = shared->peer == op->peer ? op->peer : NULL;
		return shared;
	}
	doings->peek_count += place == doings->peek_count;
	doings->peeks[place] = *op;
	return &doings->peeks[place];
}

/* A loop may probe for several things in turn. */
static void note_peek(struct part *part, const struct op *op)
{
	struct doings *doings = &part->evidence->doings[op->endpoint->number];
	const struct pace *pace = &part->evidence->model->paces[process_of(op->endpoint)->number];
	struct op *peek;

	if (op->status != FI_ENOMSG) {
		doings->peek_count = 0;
		return;
	}
	if (!doings->peeks)
		doings->peeks = arena_alloc(part->arena, PEEKS_MAX * sizeof(*op));
	peek = entry_of_peek(doings, op, pace->active);
	if (peek->begin == NO_TIME || op->begin < peek->begin)
		*peek = *op;
	else
		peek->end = op->end;
}

/* A loop that goes on may do so until its next report is due. */
static void note_peeks(struct part *part, const struct incident *incident)
{
	struct op peek = *incident->peek;

	if (peek.endpoint->number == ANYONE)
		return;
	if (incident->is_ongoing)
		peek.end += pace_report_step(peek.end - peek.begin);
	part->evidence->doings[peek.endpoint->number].sums_peeks = true;
	note_peek(part, &peek);
}

/* The sink is called before the completion counts in the pace. */
static void note_long_send(struct part *part, struct doings *doings, const struct op *op)
{
	const struct process *process = process_of(op->endpoint);
	struct span pause = part->evidence->model->paces[process->number].pause;

	if (op->begin == NO_TIME || pause.begin < op->begin || pause.end <= doings->counted_pause)
		return;
	doings->counted_pause = pause.end;
	accounts_enter(&part->accounts, ACCOUNT_SEND_UNPOLLED, 0, process, NULL,
		       &(struct entry){ pause.begin, pause.end - pause.begin, .bytes = op->bytes });
}

static void note_failure(struct part *part, const struct op *op)
{
	bool is_timed = op->begin != NO_TIME && op->kind != OP_RECV;
	struct entry entry = { op->end,
			       is_timed ? op->end - op->begin : 0,
			       .bytes = op->bytes,
			       .status = op->status,
			       .op_kind = op->kind,
			       .is_work = true,
			       .nics = { nic_if(op->endpoint), nic_if(op->peer) } };

	accounts_enter(&part->accounts, ACCOUNT_OP_FAILED, op->vendor, process_of(op->endpoint),
		       process_if(op->peer), &entry);
}

static void take_op(void *arg, const struct op *op)
{
	struct part *part = arg;
	struct doings *doings;

	if (op->endpoint->number == ANYONE)
		return;
	doings = &part->evidence->doings[op->endpoint->number];
	if (op->flags & FLAG_PEEK && op->end != NO_TIME)
		return note_peek(part, op);
	note_post(doings, op);
	if (op->end == NO_TIME) {
		doings->maybe_ended += op->maybe_ended;
		if (!op->maybe_ended)
			*arena_push(part->arena, doings->open, doings->open_count) = *op;
		return;
	}
	if (op_has_failed(op))
		note_failure(part, op);
	if (op->status > 0)
		return;
	doings->ended++;
	if (op->kind == OP_RECV) {
		if (!has_rounds_since(doings, 1, op->begin))
			doings->rounds[doings->round_count++ % REPEATS] = op->end;
		doings->served = MAX(doings->served, op->begin);
	}
	if (op->bytes == NO_SIZE)
		return;
	if (!are_neighbours(op->endpoint, op->peer))
		doings->bytes += op->bytes;
	if (op->kind == OP_SEND && op->bytes > LONG_MESSAGE)
		note_long_send(part, doings, op);
}

/* Enters the time from `begin` to `end`, less what that account of the receiver has already. */
static void charge(struct part *part, const struct message *message, enum account_kind kind,
		   int64_t begin, int64_t end, int64_t least)
{
	int64_t *until = &part->evidence->mail[message->to->number].counted_until[kind];
	bool is_senders = kind == ACCOUNT_LATE_SEND || kind == ACCOUNT_TRANSFER;
	const struct process *from = process_of(message->from), *to = process_of(message->to);

	begin = MAX(begin, *until);
	if (end <= begin || end - begin < least)
		return;
	*until = end;
	accounts_enter(
		&part->accounts, kind, least == STUCK_NS, is_senders ? from : to,
		is_senders ? to : from,
		&(struct entry){ begin, end - begin, .bytes = message->bytes,
				 .mark = kind == ACCOUNT_FLOOD ? message->backlog : message->id });
}

/* The pause before a process's first call is its start-up. */
static void charge_pause(struct part *part, const struct message *message, enum account_kind kind,
			 struct span pause, int64_t begin)
{
	const struct endpoint *late = kind == ACCOUNT_LATE_SEND ? message->from : message->to;
	const struct clocks *clocks = &part->evidence->model->clocks;

	if (pause.end <= begin)
		return;
	if (pause.begin == NO_TIME)
		charge(part, message, kind,
		       MAX(begin, clock_align(&clocks->each[host_of(late)->number], late->born)),
		       pause.end, STUCK_NS);
	else
		charge(part, message, kind, MAX(begin, pause.begin), pause.end, PAUSE_NS);
}

static void note_speed(struct part *part, const struct message *message)
{
	int64_t time = clock_within(message->received - message->send - message->unpolled);
	bool is_read =
		message->protocol == PROTOCOL_LONGREAD || message->protocol == PROTOCOL_RUNTREAD;

	speeds_add(&part->speeds, &(struct speed){ is_read ? message->to : message->from,
						   speed_size(message->bytes), 1, time, time });
}

static void take_message(void *arg, const struct message *message)
{
	struct part *part = arg;
	int64_t ready = MAX(message->asked, message->awaited);

	if (message->clock_error == CLOCK_UNKNOWN || message->send == NO_TIME)
		return;
	if (ready != NO_TIME)
		charge_pause(part, message, ACCOUNT_LATE_SEND, message->sender_pause, ready);
	/* A short pause after the post must not hide a long one before it. */
	charge_pause(part, message, ACCOUNT_LATE_RECEIVE, message->post_pause, message->send);
	charge_pause(part, message,
		     message->receiver_pause.end <= message->asked ? ACCOUNT_LATE_RECEIVE :
								     ACCOUNT_UNPOLLED,
		     message->receiver_pause, message->send);
	if (message->bytes > LONG_MESSAGE)
		charge(part, message, ACCOUNT_TRANSFER, MAX(ready, message->send),
		       message->received, 0);
	if (message->backlog >= FLOOD && message->asked > MAX(message->send, message->arrived))
		charge(part, message, ACCOUNT_FLOOD, message->send, message->asked, 0);
	if (message->asked <= message->send && message->protocol != PROTOCOL_SHM &&
	    message->bytes != NO_SIZE)
		note_speed(part, message);
}

static void take_leftover(void *arg, const struct leftover *leftover)
{
	struct part *part = arg;
	struct mail *mail = &part->evidence->mail[leftover->to->number];

	*arena_push(part->arena, mail->leftovers, mail->leftover_count) = *leftover;
}

static void note_buffer(struct part *part, const struct process *process, bool is_pin,
			struct entry entry)
{
	struct hash_table *buffers = &part->evidence->registered[process->number];

	if (!process->number)
		return;
	if (buffers->count == BUFFERS_MAX)
		hash_table_free(buffers, NULL);
	if (hash_table_put(buffers, entry.mark, 2 * entry.bytes + is_pin, buffers))
		accounts_enter(&part->accounts, ACCOUNT_REGISTERED, is_pin, process, NULL, &entry);
}

static void note_holding(struct evidence *evidence, const struct process *process,
			 const struct region *region)
{
	struct holding *holding = &evidence->holdings[process->number];
	int64_t failed = clock_align(&evidence->model->clocks.each[process->host->number],
				     process->failures->time);

	if (region->begin > failed || (region->closed != NO_TIME && region->closed < failed))
		return;
	holding->regions++;
	holding->bytes += region->bytes;
}

/* One that is never closed is no churn: a buffer is registered once for each NIC. */
static void take_region(void *arg, const struct region *region)
{
	const struct process *process = region->domain->process;

	if (process->failure_count)
		note_holding(((struct part *)arg)->evidence, process, region);
	if (region->begin != NO_TIME && region->closed != NO_TIME)
		note_buffer(arg, process, false,
			    (struct entry){ region->begin, region->duration, .bytes = region->bytes,
					    .mark = region->address ^ region->domain->id });
}

static void take_incident(void *arg, const struct incident *incident)
{
	static const enum account_kind kinds[] = {
		[INCIDENT_SPIN] = ACCOUNT_SPIN,
		[INCIDENT_NOT_READY] = ACCOUNT_NOT_READY,
		[INCIDENT_PACKET_FAILED] = ACCOUNT_PACKET_FAILED,
		[INCIDENT_HELD] = ACCOUNT_HELD,
		[INCIDENT_REFUSED] = ACCOUNT_REFUSED,
	};
	struct part *part = arg;
	const struct packet_type *type = &packet_types[incident->type];
	struct entry entry = { incident->span.begin,
			       incident->span.end - incident->span.begin,
			       incident->count,
			       incident->bytes,
			       incident->address,
			       incident->status,
			       incident->op_kind,
			       incident->type,
			       incident->is_unresolved,
			       incident->is_ongoing,
			       .is_work = !type->name || type->kind,
			       { nic_if(incident->endpoint), nic_if(incident->peer) } };
	bool is_delay = incident->kind == INCIDENT_SPIN || incident->kind == INCIDENT_NOT_READY;

	if (incident->kind == INCIDENT_PEEKS)
		return note_peeks(part, incident);
	if (incident->kind == INCIDENT_PIN)
		return note_buffer(part, incident->process, true, entry);
	/* A sender at full rate spins all the time, but never for long. */
	if (incident->kind == INCIDENT_SPIN &&
	    (entry.duration < ABSENCE_NS || entry.count < REPEATS))
		return;
	if (incident->is_first_contact && entry.duration < STUCK_NS)
		return;
	accounts_enter(&part->accounts, kinds[incident->kind],
		       is_delay		? incident->is_first_contact :
		       incident->vendor ?:
					  incident->status,
		       incident->process, process_if(incident->peer), &entry);
}

void traced_gather(struct evidence *evidence, struct model *model)
{
	static const struct sink sink = { .op = take_op,
					  .message = take_message,
					  .region = take_region,
					  .leftover = take_leftover,
					  .incident = take_incident };
	const struct job *job = &model->job;
	unsigned int threads = model->reading->threads;
	struct part *parts = memory_zalloc(threads, sizeof(*parts));

	evidence_start(evidence, model);
	evidence->paces = model->paces;
	evidence->registered = memory_zalloc(job->process_count + 1, sizeof(struct hash_table));
	for (unsigned int i = 0; i < threads; i++)
		parts[i] = (struct part){ evidence, .arena = &evidence->arenas[i] };
	model_run(model, &sink, parts, sizeof(*parts), threads);
	for_each(part, parts, threads)
		evidence_merge(evidence, &part->accounts, &part->speeds);
	for_each(buffers, evidence->registered, job->process_count + 1)
		hash_table_free(buffers, NULL);
	free(evidence->registered);
	evidence->registered = NULL;
	free(parts);
}
