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

static void note_post(struct ep_stats *doings, const struct op *op)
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
static struct op *entry_of_peek(struct ep_stats *doings, const struct op *op, int64_t active)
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
	struct ep_stats *doings = &part->evidence->doings[op->endpoint->number];
	const struct activity *activity =
		&part->evidence->model->activities[process_of(op->endpoint)->number];
	struct op *peek;

	if (op->status != FI_ENOMSG) {
		doings->peek_count = 0;
		return;
	}
	if (!doings->peeks)
		doings->peeks = arena_alloc(part->arena, PEEKS_MAX * sizeof(*op));
	peek = entry_of_peek(doings, op, activity->last_op);
	if (peek->begin == NO_TIME || op->begin < peek->begin)
		*peek = *op;
	else
		peek->end = op->end;
}

/* A loop that goes on may do so until its next report is due. */
static void note_peeks(struct part *part, const struct incident *incident)
{
	struct op peek = *incident->peek;

	if (peek.endpoint->number == PEER_UNSPEC)
		return;
	if (incident->is_ongoing)
		peek.end += activity_report_step(peek.end - peek.begin);
	part->evidence->doings[peek.endpoint->number].sums_peeks = true;
	note_peek(part, &peek);
}

/* The sink is called before the completion counts in the pace. */
static void note_long_send(struct part *part, struct ep_stats *doings, const struct op *op)
{
	const struct process *process = process_of(op->endpoint);
	struct span pause = part->evidence->model->activities[process->number].last_pause;

	if (op->begin == NO_TIME || pause.begin < op->begin || pause.end <= doings->counted_pause)
		return;
	doings->counted_pause = pause.end;
	pair_stats_enter(
		&part->accounts, PAIR_SEND_UNPOLLED, 0, process, NULL,
		&(struct pair_event){ pause.begin, pause.end - pause.begin, .bytes = op->bytes });
}

static void note_failure(struct part *part, const struct op *op)
{
	bool is_timed = op->begin != NO_TIME && op->kind != OP_RECV;
	struct pair_event entry = { op->end,
				    is_timed ? op->end - op->begin : 0,
				    .bytes = op->bytes,
				    .status = op->status,
				    .op_kind = op->kind,
				    .is_work = true,
				    .nics = { nic_if(op->endpoint), nic_if(op->peer) } };

	pair_stats_enter(&part->accounts, PAIR_OP_FAILED, op->vendor, process_of(op->endpoint),
			 process_if(op->peer), &entry);
}

static void take_op(void *arg, const struct op *op)
{
	struct part *part = arg;
	struct ep_stats *doings;

	if (op->endpoint->number == PEER_UNSPEC)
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
	if (!may_use_shm(op->endpoint, op->peer))
		doings->bytes += op->bytes;
	if (op->kind == OP_SEND && op->bytes > LONG_MESSAGE)
		note_long_send(part, doings, op);
}

/* Enters the time from `begin` to `end`, less what that account of the receiver has already. */
static void charge(struct part *part, const struct message *message, enum pair_kind kind,
		   int64_t begin, int64_t end, int64_t least)
{
	int64_t *until = &part->evidence->mail[message->dst->number].counted_until[kind];
	bool is_senders = kind == PAIR_LATE_SEND || kind == PAIR_TRANSFER;
	const struct process *from = process_of(message->src), *to = process_of(message->dst);

	begin = MAX(begin, *until);
	if (end <= begin || end - begin < least)
		return;
	*until = end;
	pair_stats_enter(&part->accounts, kind, least == STUCK_NS, is_senders ? from : to,
			 is_senders ? to : from,
			 &(struct pair_event){ begin, end - begin, .bytes = message->bytes,
					       .mark = kind == PAIR_FLOOD ?
							       message->unmatched_count :
							       message->id });
}

/* The pause before a process's first call is its start-up. */
static void charge_pause(struct part *part, const struct message *message, enum pair_kind kind,
			 struct span pause, int64_t begin)
{
	const struct endpoint *late = kind == PAIR_LATE_SEND ? message->src : message->dst;
	const struct clocks *clocks = &part->evidence->model->clocks;

	if (pause.end <= begin)
		return;
	if (pause.begin == NO_TIME)
		charge(part, message, kind,
		       MAX(begin,
			   clock_align(&clocks->each[host_of(late)->number], late->enable_time)),
		       pause.end, STUCK_NS);
	else
		charge(part, message, kind, MAX(begin, pause.begin), pause.end, PAUSE_NS);
}

static void note_speed(struct part *part, const struct message *message)
{
	int64_t time = time_clamp(message->recv_end - message->send_begin - message->unpolled);
	bool is_read =
		message->protocol == PROTOCOL_LONGREAD || message->protocol == PROTOCOL_RUNTREAD;

	speeds_add(&part->speeds,
		   &(struct latency_stats){ is_read ? message->dst : message->src,
					    speed_size(message->bytes), 1, time, time });
}

static void take_message(void *arg, const struct message *message)
{
	struct part *part = arg;
	int64_t ready = MAX(message->recv_begin, message->waiting_since);

	if (message->clock_error == CLOCK_UNKNOWN || message->send_begin == NO_TIME)
		return;
	if (ready != NO_TIME)
		charge_pause(part, message, PAIR_LATE_SEND, message->sender_pause, ready);
	/* A short pause after the post must not hide a long one before it. */
	charge_pause(part, message, PAIR_LATE_RECEIVE, message->post_pause, message->send_begin);
	charge_pause(part, message,
		     message->receiver_pause.end <= message->recv_begin ? PAIR_LATE_RECEIVE :
									  PAIR_UNPOLLED,
		     message->receiver_pause, message->send_begin);
	if (message->bytes > LONG_MESSAGE)
		charge(part, message, PAIR_TRANSFER, MAX(ready, message->send_begin),
		       message->recv_end, 0);
	if (message->unmatched_count >= FLOOD &&
	    message->recv_begin > MAX(message->send_begin, message->packet_arrived))
		charge(part, message, PAIR_FLOOD, message->send_begin, message->recv_begin, 0);
	if (message->recv_begin <= message->send_begin && message->protocol != PROTOCOL_SHM &&
	    message->bytes != NO_SIZE)
		note_speed(part, message);
}

static void take_unreceived(void *arg, const struct unreceived_msg *unreceived)
{
	struct part *part = arg;
	struct mail *mail = &part->evidence->mail[unreceived->dst->number];

	*arena_push(part->arena, mail->unreceived, mail->unreceived_count) = *unreceived;
}

static void note_buffer(struct part *part, const struct process *process, bool is_pin,
			struct pair_event entry)
{
	struct hash_table *buffers = &part->evidence->registered[process->number];

	if (!process->number)
		return;
	if (buffers->count == BUFFERS_MAX)
		hash_table_free(buffers, NULL);
	if (hash_table_put(buffers, entry.mark, 2 * entry.bytes + is_pin, buffers))
		pair_stats_enter(&part->accounts, PAIR_REGISTERED, is_pin, process, NULL, &entry);
}

static void note_holding(struct evidence *evidence, const struct process *process,
			 const struct region *region)
{
	struct mr_usage *holding = &evidence->holdings[process->number];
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
			    (struct pair_event){ region->begin, region->duration,
						 .bytes = region->bytes,
						 .mark = region->address ^ region->domain->id });
}

static void take_incident(void *arg, const struct incident *incident)
{
	static const enum pair_kind kinds[] = {
		[INCIDENT_EAGAIN] = PAIR_SPIN,
		[INCIDENT_RNR] = PAIR_NOT_READY,
		[INCIDENT_PACKET_FAILED] = PAIR_PACKET_FAILED,
		[INCIDENT_NOT_POSTED] = PAIR_HELD,
		[INCIDENT_REFUSED] = PAIR_REFUSED,
	};
	struct part *part = arg;
	const struct packet_type *type = &packet_types[incident->type];
	struct pair_event entry = { incident->span.begin,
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
	bool is_delay = incident->kind == INCIDENT_EAGAIN || incident->kind == INCIDENT_RNR;

	if (incident->kind == INCIDENT_PEEKS)
		return note_peeks(part, incident);
	if (incident->kind == INCIDENT_DEVICE_MR)
		return note_buffer(part, incident->process, true, entry);
	/* A sender at full rate spins all the time, but never for long. */
	if (incident->kind == INCIDENT_EAGAIN &&
	    (entry.duration < LONG_PAUSE_NS || entry.count < REPEATS))
		return;
	if (incident->is_first_contact && entry.duration < STUCK_NS)
		return;
	pair_stats_enter(&part->accounts, kinds[incident->kind],
			 is_delay	  ? incident->is_first_contact :
			 incident->vendor ?:
					    incident->status,
			 incident->process, process_if(incident->peer), &entry);
}

void evidence_from_events(struct evidence *evidence, struct model *model,
			  const struct sink_list *others)
{
	static const struct sink sink = { .op = take_op,
					  .message = take_message,
					  .region = take_region,
					  .unreceived = take_unreceived,
					  .incident = take_incident };
	const struct job *job = &model->job;
	unsigned int threads = model->reading->threads;
	struct part *parts = memory_zalloc(threads, sizeof(*parts));

	evidence_start(evidence, model);
	evidence->activities = model->activities;
	evidence->registered = memory_zalloc(job->process_count + 1, sizeof(struct hash_table));
	for (unsigned int i = 0; i < threads; i++)
		parts[i] = (struct part){ evidence, .arena = &evidence->arenas[i] };
	model_run(model, &(struct sink_list){ &sink, parts, sizeof(*parts), others }, threads);
	for_each(part, parts, threads)
		evidence_merge(evidence, &part->accounts, &part->speeds);
	for_each(buffers, evidence->registered, job->process_count + 1)
		hash_table_free(buffers, NULL);
	free(evidence->registered);
	evidence->registered = NULL;
	free(parts);
}
