/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Lists each rank's errors, and sets its `error_cause`. */

#include "config.h"

#include "analysis/doctor/state/errors.h"

#include "analysis/doctor/state/setup_failures.h"

static const enum pair_kind failure_kinds[] = { PAIR_OP_FAILED, PAIR_PACKET_FAILED };

/* Whether the peer may have left before the failure, or at about the same time. */
static bool may_have_left(const struct job_state *state, const struct pair_stats *failures,
			  const struct rank_state *peer)
{
	return peer->has_left &&
	       time_to_end(state, peer, failures->process, failures->worst.time) < BRIEF_NS;
}

bool is_teardown_error(const struct job_state *state, const struct pair_stats *failures,
		       const struct rank_state *peer)
{
	const struct vendor_error *vendor = vendor_error_of(failures->code);

	return vendor->may_mean_exit && !is_silence(vendor) && peer && peer->is_waiting &&
	       may_have_left(state, failures, peer);
}

static bool matters(const struct job_state *state, const struct pair_stats *failures)
{
	const struct rank_state *peer = rank_of(state, failures->peer);

	if (is_teardown_error(state, failures, peer))
		return false;
	if (failures->kind == PAIR_OP_FAILED)
		return true;
	/* Closing a queue pair flushes its packets. */
	if (failures->code == VENDOR_FLUSHED)
		return false;
	/* The provider may still send control packets to a peer that has closed. */
	return failures->has_app_traffic || (peer && !may_have_left(state, failures, peer));
}

/* Whether a receive that the rank posted after `time` has succeeded. */
static bool has_progressed_since(const struct job_state *state, const struct rank_state *rank,
				 int64_t time)
{
	for_each(endpoint, rank->endpoints, rank->endpoint_count)
		if (ep_stats_of(state->evidence, *endpoint)->last_progress > time)
			return true;
	return false;
}

static enum fault_cause setup_cause(const struct job_state *state, const struct rank_state *rank)
{
	const struct process *process = rank->process;
	enum fault_cause cause = CAUSE_UNKNOWN;

	for_each(failure, process->failures, process->failure_count) {
		int64_t time = aligned_time(state->evidence, process->host, failure->time);

		if (setup_failure_stops_work(failure) && !has_progressed_since(state, rank, time))
			cause = setup_failure_cause(failure);
	}
	return cause;
}

/* The NIC completes RMA by itself, unless the provider emulates it or the peer needs a buffer. */
static bool is_unanswered_rma(const struct job_state *state, const struct wait_edge *edge)
{
	const struct op *op = edge->op;
	int64_t due;

	if (edge->flow || edge->is_spin || (op->kind != OP_READ && op->kind != OP_WRITE) ||
	    !op->endpoint->runtime || op->flags & FLAG_MORE || op->begin == NO_TIME ||
	    !edge->peer || edge->peer == edge->owner || may_use_shm(op->endpoint, op->peer))
		return false;
	due = op->begin + state->stuck_ns;
	if (edge->owner->activity->last_poll < due ||
	    time_to_end(state, edge->peer, edge->owner->process, due) < 0)
		return false;
	return (op->endpoint->is_direct && !(op->flags & FLAG_DATA)) ||
	       edge->peer->activity->last_poll >= due;
}

static void count_path(struct job_state *state, struct rank_state *rank, const struct process *peer,
		       struct hash_table *peers)
{
	if (hash_table_put(peers, peer->number, 0, rank))
		return;
	rank->unanswered_paths++;
	state->by_number[peer->number]->unanswered_paths++;
	state->by_number[peer->number]->is_silent_to_a_peer = true;
}

static void count_silent_paths(struct job_state *state, struct rank_state *rank)
{
	struct hash_table peers = { 0 };

	for_each(kind, failure_kinds, COUNT_OF(failure_kinds))
		for_each_pair(failures, rank, *kind)
			if (matters(state, failures) && failures->peer &&
			    is_silence(vendor_error_of(failures->code)))
				count_path(state, rank, failures->peer, &peers);
	for_each(edge, rank->edges, rank->edge_count) {
		edge->is_unanswered = is_unanswered_rma(state, edge);
		if (edge->is_unanswered)
			count_path(state, rank, edge->peer->process, &peers);
	}
	hash_table_free(&peers, NULL);
}

const struct rank_state *unreachable_side(const struct rank_state *sender,
					  const struct rank_state *peer)
{
	return !peer || sender->unanswered_paths > MAX(peer->unanswered_paths,
						       sender->is_silent_to_a_peer ? 1 : 2) ?
		       sender :
		       peer;
}

static void add_error(struct job_state *state, struct rank_state *rank,
		      const struct pair_stats *failures)
{
	struct rank_error *error = arena_push(&state->arena, rank->errors, rank->error_count);
	const struct vendor_error *vendor = vendor_error_of(failures->code);

	error->stats = failures;
	error->vendor = vendor;
	if (!rank->error_cause &&
	    (is_silence(vendor) || !has_progressed_since(state, rank, failures->latest_time)))
		rank->error_cause = vendor->cause ?: CAUSE_APPLICATION;
	if (is_silence(vendor)) {
		error->unreachable_rank = unreachable_side(rank, rank_of(state, failures->peer));
		rank_to_modify(state, error->unreachable_rank)->error_cause = CAUSE_NETWORK;
	}
}

/* A packet's failure is listed only if the application has read no error for that peer. */
static void list_errors(struct job_state *state, struct rank_state *rank)
{
	/* The set of the numbers of those peers, where 0 stands for any peer that is not known. */
	struct hash_table read = { 0 };

	for_each_pair(failures, rank, PAIR_OP_FAILED) {
		if (!matters(state, failures))
			continue;
		hash_table_put(&read, failures->peer ? failures->peer->number : 0, 0, rank);
		add_error(state, rank, failures);
	}
	for_each_pair(failures, rank, PAIR_PACKET_FAILED) {
		bool was_read =
			hash_table_get(&read, failures->peer ? failures->peer->number : 0, 0) ||
			(hash_table_get(&read, 0, 0) &&
			 !is_silence(vendor_error_of(failures->code)));

		if (matters(state, failures) && !was_read)
			add_error(state, rank, failures);
	}
	hash_table_free(&read, NULL);
}

void errors_derive(struct job_state *state)
{
	for_each(rank, state->ranks, state->rank_count) {
		if (evidence_has(state->evidence, EVIDENCE_SETUP))
			rank->error_cause = setup_cause(state, rank);
		count_silent_paths(state, rank);
	}
	for_each(rank, state->ranks, state->rank_count) {
		list_errors(state, rank);
		for_each(edge, rank->edges, rank->edge_count)
			if (edge->is_unanswered)
				rank->error_cause = rank_to_modify(state, edge->peer)->error_cause =
					CAUSE_NETWORK;
	}
}
