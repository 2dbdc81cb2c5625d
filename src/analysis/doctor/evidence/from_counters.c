/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Counters fill in the same evidence as events do, but with no single message or pause. */

#include "config.h"

#include "analysis/doctor/evidence/from_counters.h"

#include <stdlib.h>
#include <sys/param.h>

#include "analysis/doctor/evidence/latency_counters.h"
#include "analysis/doctor/evidence/senders.h"
#include "base/parallel.h"
#include "model/runtime/standing.h"

/* One thread's results. */
struct counters_part {
	struct evidence *evidence;
	struct hash_table pairs, latencies;
	/* By endpoint number. All threads share the arrays. */
	struct hash_table *senders, *times_rows;
	struct counted_flows flows;
	struct arena *arena;
	char padding[CACHE_LINE];
};

/* Returns NULL for an endpoint that the setup events lack. */
static struct ep_stats *stats_of(const struct counters_part *part, const struct endpoint *endpoint)
{
	return endpoint->number == PEER_UNSPEC ? NULL :
						 &part->evidence->endpoints[endpoint->number];
}

static void on_traffic_by_size(void *arg, const struct traffic_delta *traffic)
{
	struct counters_part *part = arg;
	struct ep_stats *stats = stats_of(part, traffic->endpoint);

	if (!stats)
		return;
	counted_flows_add(&part->flows, traffic);
	stats->completed_ops += traffic->count;
	latency_counters_add(&part->times_rows[traffic->endpoint->number], traffic, true);
}

static void on_traffic_by_peer(void *arg, const struct traffic_delta *traffic)
{
	struct counters_part *part = arg;
	struct ep_stats *stats = stats_of(part, traffic->endpoint);

	if (!stats)
		return;
	counted_flows_add(&part->flows, traffic);
	if (!may_use_shm(traffic->endpoint, traffic->peer))
		stats->nic_bytes += traffic->bytes;
	latency_counters_add(&part->times_rows[traffic->endpoint->number], traffic, false);
	/* Where receives are posted long in advance, their times say nothing about the sender. */
	if (traffic->kind == OP_RECV && traffic->times.count &&
	    !has_standing_buffers(traffic->endpoint))
		senders_add(&part->senders[traffic->endpoint->number],
			    process_or_null(traffic->peer), &traffic->times);
}

static void on_errors(void *arg, const struct error_delta *errors)
{
	const struct process *process = process_of(errors->endpoint);
	const struct process *peer = process_or_null(errors->peer);
	enum pair_kind kind = errors->is_refusal ? PAIR_REFUSED : PAIR_OP_FAILED;
	int32_t code = errors->is_refusal ? errors->status : errors->vendor;
	struct counters_part *part = arg;
	struct pair_event event = {
		.time = errors->span.begin,
		.count = 1,
		.bytes = NO_SIZE,
		.status = errors->status,
		.op_kind = errors->kind,
		.is_app_traffic = true,
		.nic = nic_or_null(errors->endpoint),
		.peer_nic = nic_or_null(errors->peer),
	};

	pair_stats_record(&part->pairs, kind, code, process, peer, &event);
	/* Only the first and the latest error have a time, so all later ones get the latest's. */
	event.time = errors->span.end;
	event.count = errors->count - 1;
	if (event.count)
		pair_stats_record(&part->pairs, kind, code, process, peer, &event);
}

/*
 * Returns a lower bound on the time in abnormal spins. A sender at full rate gets -FI_EAGAIN all
 * the time but never for long, and the first send to each peer may spin for a while.
 */
static int64_t long_spin_ns(const struct eagain_delta *spins)
{
	double excess = (double)spins->duration - (double)spins->count * LONG_PAUSE_NS;
	int64_t time = spins->count >= REPEATS && excess > 0 ? (int64_t)excess : 0;

	return MAX(time, spins->longest >= STUCK_NS ? spins->longest : 0);
}

/* The last sample of a process that has died is taken only when the recorder notices that. */
static bool lasts_to_sample(const struct final_sample *sample, int64_t end)
{
	bool may_have_died =
		process_of(sample->endpoint)->exit.has_ended && sample->last_poll < end + BRIEF_NS;

	return sample->time != NO_TIME && sample->last_completion <= end &&
	       sample->time - end < (may_have_died ? STUCK_NS : BRIEF_NS);
}

static void record_spins(struct counters_part *part, const struct final_sample *sample,
			 enum op_kind kind)
{
	const struct eagain_delta *spins = &sample->eagain[kind];
	int64_t latest_ns = spins->span.end - spins->span.begin;
	bool is_ongoing = latest_ns >= LONG_PAUSE_NS && lasts_to_sample(sample, spins->span.end);
	/* Only the latest spin has a time and a peer. */
	bool is_latest_worst = is_ongoing || latest_ns >= spins->longest;
	const struct endpoint *peer = is_latest_worst ? spins->peer : NULL;
	bool awaits_handshake = is_ongoing && peer && kind != OP_RECV &&
				!spins->peer_has_answered &&
				sample->last_poll > spins->span.end - 2 * BRIEF_NS;
	struct pair_event event = {
		.time = is_latest_worst ? spins->span.begin : NO_TIME,
		.duration = MAX(long_spin_ns(spins), is_ongoing ? latest_ns : 0),
		.count = spins->calls,
		.detail = spins->count,
		.op_kind = kind,
		.is_unresolved = is_ongoing,
		.is_ongoing = is_ongoing,
		.is_app_traffic = true,
		.is_lower_bound = true,
		.is_code_inferred = true,
		.nic = nic_or_null(sample->endpoint),
		.peer_nic = nic_or_null(peer),
	};

	if (event.duration && spins->calls >= REPEATS)
		pair_stats_record(&part->pairs, PAIR_EAGAIN,
				  awaits_handshake ? CODE_BEFORE_HANDSHAKE : 0,
				  process_of(sample->endpoint), process_or_null(peer), &event);
}

/* A sample has only the oldest pending operation of each kind. */
static void record_pending(struct counters_part *part, struct ep_stats *stats,
			   const struct final_sample *sample, enum op_kind kind)
{
	const struct ctf_reading *range = part->evidence->model->reading;
	struct pending_summary awaited = awaited_ops(sample, kind), *pending = &awaited;
	struct ep_samples *samples = &stats->samples;

	if (!pending->count)
		return;
	samples->last_op = MAX(samples->last_op, pending->oldest.begin);
	if (pending->oldest.begin < range->begin || pending->oldest.begin > range->end)
		return;
	*arena_push(part->arena, stats->pending, stats->pending_count) = pending->oldest;
	if (kind == OP_RECV)
		samples->pending_recvs = pending->count;
	if (kind == OP_SEND && pending->oldest.bytes <= ONE_PACKET) {
		samples->short_send = pending->oldest.number;
		samples->peer_has_answered = pending->peer_has_answered;
	}
}

/* An endpoint may get several, since a CQ's final sample goes to an endpoint of its process. */
static void on_final_sample(void *arg, const struct final_sample *sample)
{
	struct counters_part *part = arg;
	struct ep_stats *stats = stats_of(part, sample->endpoint);
	struct ep_samples *samples;

	if (!stats)
		return;
	counted_flows_add_final(&part->flows, sample);
	samples = &stats->samples;
	samples->calls += sample->calls;
	samples->is_cut_short |= !sample->is_last;
	samples->sample_time = MAX(samples->sample_time, sample->time);
	samples->last_poll = MAX(samples->last_poll, sample->last_poll);
	samples->last_op = MAX(samples->last_op, MAX(sample->last_completion, sample->last_inject));
	if (sample->first_completion != NO_TIME)
		samples->first_completion =
			MIN(samples->first_completion ?: TIME_MAX, sample->first_completion);
	stats->last_progress = MAX(stats->last_progress, sample->last_completion);
	for (enum op_kind kind = 0; kind < OP_KINDS; kind++) {
		record_pending(part, stats, sample, kind);
		record_spins(part, sample, kind);
	}
	senders_compare(&part->senders[sample->endpoint->number], &stats->recv_times, &part->pairs);
	latency_counters_finish(&part->times_rows[sample->endpoint->number], sample->endpoint,
				&part->latencies);
}

static unsigned int kinds_of(const struct job *job)
{
	return EVIDENCE_SETUP | EVIDENCE_FINAL_STATE | EVIDENCE_WHOLE_RUN | EVIDENCE_OPS |
	       EVIDENCE_POLLING | EVIDENCE_ERRORS | EVIDENCE_EXITS | EVIDENCE_TRAFFIC |
	       EVIDENCE_LATENCIES | EVIDENCE_RECV_TIMES | EVIDENCE_SAMPLES |
	       (job->enabled.hw_counters ? EVIDENCE_HW_COUNTERS : 0);
}

struct evidence *evidence_from_counters(struct model *model)
{
	static const struct counter_sink sink = {
		.by_size = on_traffic_by_size,
		.by_peer = on_traffic_by_peer,
		.errors = on_errors,
		.final_sample = on_final_sample,
	};
	unsigned int threads = model->reading->threads;
	struct evidence *evidence = evidence_new(model, kinds_of(&model->job));
	struct counters_part *parts = memory_zalloc(threads, sizeof(*parts));
	struct hash_table *senders = memory_zalloc(model->job.endpoint_count, sizeof(*senders));
	struct hash_table *times_rows =
		memory_zalloc(model->job.endpoint_count, sizeof(*times_rows));

	for (unsigned int i = 0; i < threads; i++)
		parts[i] = (struct counters_part){ .evidence = evidence,
						   .senders = senders,
						   .times_rows = times_rows,
						   .arena = &evidence->arenas[i] };
	model_run_counters(model, &sink, parts, sizeof(*parts), threads);
	for_each(part, parts, threads) {
		pair_stats_merge(&evidence->pairs, &part->pairs);
		counted_flows_merge(&evidence->counted_flows, &part->flows);
		latency_stats_merge(&evidence->latencies, &part->latencies);
	}
	free(times_rows);
	free(senders);
	free(parts);
	return evidence;
}

/* A loop of peeks is listed as pending from its start, and its latest peek may be listed too. */
static bool is_within_peek_loop(const struct ep_stats *listed, const struct op *op)
{
	if (!(op->flags & FLAG_PEEK))
		return false;
	for_each(other, listed->pending, listed->pending_count)
		if (other->flags & FLAG_PEEK && other->begin < op->begin)
			return true;
	return false;
}

/* Adds the operations that the recorder listed at the process's exit, unless a sample has them. */
static void add_listed_ops(struct arena *arena, struct ep_stats *stats,
			   const struct ep_stats *listed)
{
	const struct op *sampled = stats->pending;
	size_t sampled_count = stats->pending_count;

	/* arena_push() cannot extend an array that was unpacked, so this starts a new one. */
	stats->pending_count = 0;
	for_each(op, sampled, sampled_count)
		*arena_push(arena, stats->pending, stats->pending_count) = *op;
	for_each(op, listed->pending, listed->pending_count) {
		bool is_new = true;

		if (is_within_peek_loop(listed, op))
			continue;
		for_each(other, sampled, sampled_count)
			is_new &= (uint32_t)other->number != (uint32_t)op->number;
		if (is_new)
			*arena_push(arena, stats->pending, stats->pending_count) = *op;
		stats->samples.last_op = MAX(stats->samples.last_op, op->begin);
	}
}

/* Counters show that no later call has ended a batch only for the endpoint's very last call. */
static void find_open_batch(struct ep_stats *stats)
{
	for_each(op, stats->pending, stats->pending_count)
		if (op->flags & FLAG_MORE && op->begin != NO_TIME &&
		    (uint32_t)op->number == (uint32_t)stats->samples.calls)
			stats->last_posts[op->kind == OP_RECV] = (struct last_post){
				.number = op->number, .leaves_batch_open = true, .op = *op
			};
}

static void add_to_activity(struct activity *activity, const struct ep_samples *samples)
{
	int64_t first = samples->first_completion ?: samples->last_op;

	activity->calls = MIN(activity->calls + samples->calls, TIME_MAX / FACTOR);
	activity->last_event = MAX(activity->last_event, samples->sample_time ?: NO_TIME);
	activity->last_poll = MAX(activity->last_poll, samples->last_poll ?: NO_TIME);
	activity->last_op = MAX(activity->last_op, samples->last_op ?: NO_TIME);
	if (first && (activity->first_call == NO_TIME || first < activity->first_call))
		activity->first_call = first;
}

void evidence_complete_counters(struct evidence *counters, const struct evidence *events)
{
	const struct job *job = &counters->model->job;
	struct activity *activities =
		arena_alloc(counters->arenas, (job->process_count + 1) * sizeof(*activities));
	const struct pair_stats *pair;

	for (size_t i = 0; i <= job->process_count; i++) {
		activity_start(&activities[i]);
		activities[i].last_event = events->activities[i].last_close;
		activities[i].last_close = events->activities[i].last_close;
		activities[i].closed_endpoints = events->activities[i].closed_endpoints;
		counters->mr_usage[i] = events->mr_usage[i];
	}
	for (size_t i = 0; i < job->endpoint_count; i++) {
		struct ep_stats *stats = &counters->endpoints[i];

		if (job_has_only_counters(job))
			add_listed_ops(counters->arenas, stats, &events->endpoints[i]);
		find_open_batch(stats);
		add_to_activity(&activities[process_of(job->endpoints[i])->number],
				&stats->samples);
	}
	for (size_t at = 0; (pair = hash_table_next(&events->pairs, &at));)
		if (pair->kind == PAIR_REREGISTERED)
			pair_stats_add(&counters->pairs, pair);
	counters->activities = activities;
	/* Credits are counted from the start of the run. */
	if (!ctf_reading_is_ranged(counters->model->reading))
		counters->flows = counted_flows_list(&counters->counted_flows, job,
						     counters->arenas, &counters->flow_count);
}
