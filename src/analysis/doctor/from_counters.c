/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Makes evidence of the readings of counters, in the same form as that of events. */

#include "config.h"

#include <stdlib.h>
#include <sys/param.h>

#include "analysis/doctor/evidence.h"
#include "model/counters/samples.h"

/* A send of up to this size is one packet, and ends whatever its receiver's application does. */
#define ONE_PACKET 8192

struct part {
	struct evidence *evidence;
	struct hash_table accounts, speeds;
	/* By endpoint, and then by the number of a process: the times of its receives from that. */
	struct hash_table *senders;
	struct arena *arena;
	char padding[CACHE_LINE];
};

struct sender {
	const struct process *process;
	struct timings timings;
};

static struct ep_stats *doings_of(const struct part *part, const struct endpoint *endpoint)
{
	return endpoint->number == PEER_UNSPEC ? NULL : &part->evidence->doings[endpoint->number];
}

static void take_size(void *arg, const struct traffic_delta *transfers)
{
	const struct timings *timings = &transfers->timings;
	struct part *part = arg;
	struct ep_stats *doings = doings_of(part, transfers->endpoint);

	if (!doings)
		return;
	doings->ended += transfers->count;
	if (transfers->kind == OP_SEND && transfers->size <= ONE_PACKET && timings->count)
		speeds_add(&part->speeds,
			   &(struct latency_stats){
				   transfers->endpoint, speed_size(transfers->size), timings->count,
				   timings->min, (int64_t)MIN(timings->sum, TIME_MAX) });
}

static void take_peer(void *arg, const struct traffic_delta *transfers)
{
	const struct process *peer = process_if(transfers->peer);
	struct part *part = arg;
	struct ep_stats *doings = doings_of(part, transfers->endpoint);
	struct hash_table *senders;
	struct sender *sender;

	if (!doings)
		return;
	if (!may_use_shm(transfers->endpoint, transfers->peer))
		doings->bytes += transfers->bytes;
	if (transfers->kind != OP_RECV || !transfers->timings.count)
		return;
	senders = &part->senders[transfers->endpoint->number];
	sender = hash_table_get(senders, peer ? peer->number : 0, 0);
	if (!sender) {
		sender = memory_zalloc(1, sizeof(*sender));
		sender->process = peer && peer->number ? peer : NULL;
		hash_table_put(senders, peer ? peer->number : 0, 0, sender);
	}
	timings_merge(&sender->timings, &transfers->timings);
}

static void take_failures(void *arg, const struct error_delta *failures)
{
	const struct endpoint *endpoint = failures->endpoint;
	struct pair_event entry = { failures->span.begin,
				    .count = 1,
				    .bytes = NO_SIZE,
				    .status = failures->status,
				    .op_kind = failures->kind,
				    .is_work = true,
				    .nics = { nic_if(endpoint), nic_if(failures->peer) } };
	struct part *part = arg;

	/* The first, and then all others at the time of the latest. */
	for (int turn = 0; turn < 2 && entry.count; turn++) {
		pair_stats_enter(&part->accounts,
				 failures->is_refusal ? PAIR_REFUSED : PAIR_OP_FAILED,
				 failures->is_refusal ? failures->status : failures->vendor,
				 process_of(endpoint), process_if(failures->peer), &entry);
		entry.time = failures->span.end;
		entry.count = failures->count - 1;
	}
}

/*
 * A sender at full rate spins all the time, but never for long, and each first contact may take a
 * while. Returns the least time that lies in spins which are neither.
 */
static int64_t long_spins(const struct eagain_delta *spins)
{
	double beyond = (double)spins->duration - (double)spins->count * LONG_PAUSE_NS;
	int64_t time = spins->count >= REPEATS && beyond > 0 ? (int64_t)beyond : 0;

	return MAX(time, spins->longest >= STUCK_NS ? spins->longest : 0);
}

static void note_spins(struct part *part, const struct final_sample *outcome, enum op_kind kind)
{
	const struct eagain_delta *spins = &outcome->spins[kind];
	int64_t latest = spins->span.end - spins->span.begin;
	bool goes_on = latest >= LONG_PAUSE_NS && outcome->latest <= spins->span.end &&
		       outcome->time != NO_TIME && outcome->time - spins->span.end < BRIEF_NS;
	/* Only the latest spin has a time and a peer. */
	bool is_latest = goes_on || latest >= spins->longest;
	const struct endpoint *peer = is_latest ? spins->peer : NULL;
	bool awaits_handshake = goes_on && peer && kind != OP_RECV && !spins->peer_has_answered &&
				outcome->polled > spins->span.end - 2 * BRIEF_NS;
	struct pair_event entry = { is_latest ? spins->span.begin : NO_TIME,
				    MAX(long_spins(spins), goes_on ? latest : 0),
				    spins->calls,
				    .mark = spins->count,
				    .op_kind = kind,
				    .is_unresolved = goes_on,
				    .is_ongoing = goes_on,
				    .is_work = true,
				    .nics = { nic_if(outcome->endpoint), nic_if(peer) } };

	if (entry.duration && spins->calls >= REPEATS)
		pair_stats_enter(&part->accounts, PAIR_SPIN, awaits_handshake,
				 process_of(outcome->endpoint), process_if(peer), &entry);
}

/* Any receive may wait long now and then, as for the others to start. */
static int64_t usual_time(const struct timings *timings)
{
	return (int64_t)MIN(timings_sum_without(timings, timings->count / REPEATS), timings->sum);
}

static bool is_regular(const struct sender *sender)
{
	return sender->process && sender->timings.count >= REPEATS;
}

static int64_t mean_of(const struct sender *sender)
{
	return usual_time(&sender->timings) / (int64_t)MIN(sender->timings.count, INT64_MAX);
}

static bool is_longer(int64_t time, int64_t norm)
{
	return time / FACTOR >= norm && time - norm >= PAUSE_NS;
}

/* Holds each sender against the most prompt of those that send about as often as the busiest. */
static void compare_senders(struct part *part, const struct hash_table *senders,
			    struct ep_samples *counted)
{
	int64_t least = TIME_MAX;
	const struct sender *sender;
	uint64_t most = 0, alike = 0;

	for (size_t at = 0; (sender = hash_table_next(senders, &at));) {
		counted->receives += sender->timings.count;
		counted->received_in = time_sum(counted->received_in, usual_time(&sender->timings));
		most = MAX(most, is_regular(sender) ? sender->timings.count : 0);
	}
	for (size_t at = 0; (sender = hash_table_next(senders, &at));) {
		if (!is_regular(sender) || sender->timings.count < most / FACTOR)
			continue;
		least = MIN(least, mean_of(sender));
		alike++;
	}
	for (size_t at = 0; alike > 1 && (sender = hash_table_next(senders, &at));) {
		int64_t mean = mean_of(sender);
		/* A scheduler delays some messages much, and a slow rank delays most. */
		bool is_late =
			is_longer(mean, least) &&
			is_longer(timings_at(&sender->timings, sender->timings.count / 2), least);

		if (!is_regular(sender) || sender->timings.count < most / FACTOR)
			continue;
		counted->awaits_some |= is_longer(mean, least);
		pair_stats_enter(
			&part->accounts, PAIR_AWAITED, is_late, sender->process, NULL,
			&(struct pair_event){
				.duration =
					is_late ? (mean - least) * (int64_t)sender->timings.count :
						  0 });
	}
}

static void free_sender(void *sender)
{
	timings_free(&((struct sender *)sender)->timings);
	free(sender);
}

static void note_backlog(struct part *part, const struct final_sample *outcome, enum op_kind kind)
{
	const struct ctf_reading *range = part->evidence->model->reading;
	const struct pending_summary *backlog = &outcome->pending[kind];
	struct ep_stats *doings = doings_of(part, outcome->endpoint);
	struct ep_samples *counted = &doings->counted;

	if (!backlog->count)
		return;
	counted->active = MAX(counted->active, backlog->oldest.begin);
	if (backlog->oldest.begin < range->begin || backlog->oldest.begin > range->end)
		return;
	*arena_push(part->arena, doings->open, doings->open_count) = backlog->oldest;
	if (kind == OP_RECV)
		counted->pending_receives = backlog->count;
	if (kind == OP_SEND && backlog->oldest.bytes <= ONE_PACKET) {
		counted->short_send = backlog->oldest.number;
		counted->was_answered = backlog->peer_has_answered;
	}
}

/* A queue's outcome comes under the name of an endpoint too. */
static void take_outcome(void *arg, const struct final_sample *outcome)
{
	struct part *part = arg;
	struct ep_stats *doings = doings_of(part, outcome->endpoint);
	struct ep_samples *counted;

	if (!doings)
		return;
	counted = &doings->counted;
	counted->calls += outcome->calls;
	counted->is_cut_short |= !outcome->is_last;
	counted->seen = MAX(counted->seen, outcome->time);
	counted->polled = MAX(counted->polled, outcome->polled);
	counted->active = MAX(counted->active, MAX(outcome->latest, outcome->injected));
	if (outcome->first != NO_TIME)
		counted->first = MIN(counted->first ?: TIME_MAX, outcome->first);
	doings->served = MAX(doings->served, outcome->latest);
	for (enum op_kind kind = 0; kind < OP_KINDS; kind++) {
		note_backlog(part, outcome, kind);
		note_spins(part, outcome, kind);
	}
	compare_senders(part, &part->senders[outcome->endpoint->number], counted);
	hash_table_free(&part->senders[outcome->endpoint->number], free_sender);
}

void evidence_from_counters(struct evidence *evidence, struct model *model)
{
	static const struct counter_sink sink = { take_size, take_peer, take_failures,
						  .final_sample = take_outcome };
	unsigned int threads = model->reading->threads;
	struct part *parts = memory_zalloc(threads, sizeof(*parts));
	struct hash_table *senders = memory_zalloc(model->job.endpoint_count, sizeof(*senders));

	evidence_start(evidence, model);
	for (unsigned int i = 0; i < threads; i++)
		parts[i] = (struct part){ evidence, .senders = senders,
					  .arena = &evidence->arenas[i] };
	model_run_counters(model, &sink, parts, sizeof(*parts), threads);
	for_each(part, parts, threads)
		evidence_merge(evidence, &part->accounts, &part->speeds);
	free(senders);
	free(parts);
}

/* A loop of peeks is pending from its start, and its latest peek may be pending too. */
static bool is_within_loop(const struct ep_stats *listed, const struct op *op)
{
	if (!(op->flags & FLAG_PEEK))
		return false;
	for_each(other, listed->open, listed->open_count)
		if (other->flags & FLAG_PEEK && other->begin < op->begin)
			return true;
	return false;
}

/* The recorder lists what a process leaves pending as it ends. A reading has just the oldest. */
static void add_listed(struct arena *arena, struct ep_stats *doings, const struct ep_stats *listed)
{
	size_t oldest = doings->open_count;

	for_each(op, listed->open, listed->open_count) {
		bool is_new = true;

		if (is_within_loop(listed, op))
			continue;
		for (size_t i = 0; i < oldest; i++)
			is_new &= (uint32_t)doings->open[i].number != (uint32_t)op->number;
		if (is_new)
			*arena_push(arena, doings->open, doings->open_count) = *op;
		doings->counted.active = MAX(doings->counted.active, op->begin);
	}
}

/* Only of the endpoint's very last call is it known that no other has ended its batch. */
static void find_open_batch(struct ep_stats *doings)
{
	for_each(op, doings->open, doings->open_count)
		if (op->flags & FLAG_MORE && op->begin != NO_TIME &&
		    (uint32_t)op->number == (uint32_t)doings->counted.calls)
			doings->latest[op->kind == OP_RECV] =
				(struct post){ op->number, op->begin, true, .op = *op };
}

static void add_to_pace(struct activity *activity, const struct ep_stats *doings)
{
	const struct ep_samples *counted = &doings->counted;
	int64_t first = counted->first ?: counted->active;

	activity->calls = MIN(activity->calls + counted->calls, TIME_MAX / FACTOR);
	activity->last_event = MAX(activity->last_event, counted->seen ?: NO_TIME);
	activity->last_poll = MAX(activity->last_poll, counted->polled ?: NO_TIME);
	activity->last_op = MAX(activity->last_op, counted->active ?: NO_TIME);
	if (first && (activity->first_call == NO_TIME || first < activity->first_call))
		activity->first_call = first;
}

void counted_complete(struct evidence *evidence, const struct evidence *of_events)
{
	const struct model *model = evidence->model;
	const struct job *job = &model->job;
	struct activity *activities =
		arena_alloc(evidence->arenas, (job->process_count + 1) * sizeof(*activities));
	const struct pair_stats *account;

	for (size_t i = 0; i <= job->process_count; i++) {
		activity_start(&activities[i]);
		activities[i].last_event = activities[i].last_close =
			model->activities[i].last_close;
		activities[i].closed_endpoints = model->activities[i].closed_endpoints;
		evidence->holdings[i] = of_events->holdings[i];
	}
	for (size_t i = 0; i < job->endpoint_count; i++) {
		if (job_has_only_counters(job))
			add_listed(evidence->arenas, &evidence->doings[i], &of_events->doings[i]);
		find_open_batch(&evidence->doings[i]);
		add_to_pace(&activities[process_of(job->endpoints[i])->number],
			    &evidence->doings[i]);
	}
	for (size_t at = 0; (account = hash_table_next(&of_events->accounts, &at));)
		if (account->kind == PAIR_REGISTERED)
			pair_stats_add(&evidence->accounts, account);
	evidence->activities = activities;
}
