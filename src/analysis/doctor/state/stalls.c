/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Each stall is the application's fault, unless an error has stopped the rank already. */

#include "config.h"

#include "analysis/doctor/state/stalls.h"

#include "analysis/doctor/state/wait_edges.h"

/*
 * After RNR, a sender that polls retries at intervals that double. If the retries have stopped and
 * the trace has lost events, a successful retry may be among those events.
 */
static bool retry_may_have_succeeded(const struct job_state *state, const struct rank_state *sender,
				     const struct pair_event *burst)
{
	int64_t silence = sender->end_time - burst->time - burst->duration;

	return state->job->is_lossy && is_idle(sender) && silence - BRIEF_NS > 2 * burst->duration;
}

bool is_stuck_on_rnr(const struct job_state *state, const struct rank_state *sender,
		     const struct pair_stats *bursts)
{
	const struct pair_event *burst = &bursts->worst;

	return burst->is_unresolved && !retry_may_have_succeeded(state, sender, burst) &&
	       (burst->duration >= state->stuck_ns || is_idle(sender));
}

enum send_post_state {
	SEND_UNKNOWN,
	SEND_NOT_POSTED,
	SEND_POSTED,
};

/* Whether the provider has given the operation to the NIC, as either side shows it. */
static enum send_post_state post_state_of(const struct job_state *state,
					  const struct rank_state *rank, const struct op *op)
{
	const struct ep_stats *receiver;

	/* The time identifies the send. Its number would not, since each endpoint counts its own.
	 */
	for_each_pair(unsent, rank, PAIR_NOT_POSTED)
		if (unsent->max_detail == (uint64_t)op->begin)
			return SEND_NOT_POSTED;
	if (!evidence_has(state->evidence, EVIDENCE_MESSAGES) || op->kind != OP_SEND || !op->peer ||
	    op->peer->number == PEER_UNSPEC)
		return SEND_UNKNOWN;
	receiver = ep_stats_of(state->evidence, op->peer);
	for_each(msg, receiver->unreceived, receiver->unreceived_count) {
		if (msg->src != op->endpoint || msg->send_op != op->number)
			continue;
		if (msg->packet_posted != NO_TIME || msg->packet_arrived != NO_TIME)
			return SEND_POSTED;
		if (op->endpoint->has_packets && !op->endpoint->lacks_posts &&
		    !may_use_shm(op->endpoint, op->peer))
			return SEND_NOT_POSTED;
		return SEND_UNKNOWN;
	}
	/* The list of unreceived messages is incomplete after a loss, and for unordered ones. */
	return state->job->is_lossy || op->endpoint->is_unordered ? SEND_UNKNOWN : SEND_POSTED;
}

/* Except on DGRAM and efa-direct, a receive or a long send is pending until its peer acts. */
static bool may_wait_for_peer(const struct op *op)
{
	return !op->endpoint->is_direct &&
	       (op->kind == OP_RECV || (op->kind == OP_SEND && op->bytes > LONG_MESSAGE));
}

static void check_batch(struct job_state *state, struct rank_state *rank, const struct op *op)
{
	const struct rank_state *peer = rank_at(state, op->peer);
	enum send_post_state progress = post_state_of(state, rank, op);
	bool is_awaited = (is_idle(rank) && !(op->flags & FLAG_SILENT)) || (peer && is_idle(peer));
	int64_t age = rank->end_time - op->begin;

	if (peer)
		age = MAX(age, time_to_end(state, peer, rank->process, op->begin));
	if (!is_awaited || age < state->stuck_ns || progress == SEND_POSTED ||
	    (progress == SEND_UNKNOWN && may_wait_for_peer(op)))
		return;
	*arena_push(&state->arena, rank->open_batches, rank->open_batch_count) =
		(struct open_batch){ op, age, .is_known_unsent = progress == SEND_NOT_POSTED };
}

static bool is_stalled(const struct job_state *state, const struct rank_state *rank)
{
	for_each_pair(spins, rank, PAIR_EAGAIN)
		if (is_stuck_spin(state, rank, spins))
			return true;
	for_each_pair(bursts, rank, PAIR_RNR)
		if (is_stuck_on_rnr(state, rank, bursts))
			return true;
	return rank->open_batch_count;
}

void stalls_derive(struct job_state *state)
{
	for_each(rank, state->ranks, state->rank_count) {
		for_each(endpoint, rank->endpoints, rank->endpoint_count) {
			const struct ep_stats *stats = ep_stats_of(state->evidence, *endpoint);

			for_each(post, stats->last_posts, COUNT_OF(stats->last_posts))
				if (post->leaves_batch_open)
					check_batch(state, rank, &post->op);
		}
		rank->stop_cause = rank->error_cause;
		if (!rank->stop_cause && is_stalled(state, rank))
			rank->stop_cause = CAUSE_APPLICATION;
	}
}
