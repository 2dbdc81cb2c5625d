/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* An edge comes from a pending operation, a flow, a loop of peeks, or a spin on -FI_EAGAIN. */

#include "config.h"

#include "analysis/doctor/state/wait_edges.h"

#include <stdlib.h>

#include "analysis/doctor/state/final_state.h"
#include "analysis/doctor/state/flow_waits.h"
#include "base/compare.h"

static struct wait_edge *add_edge(struct job_state *state, struct rank_state *rank,
				  const struct op *op)
{
	struct wait_edge *edge = arena_push(&state->arena, rank->edges, rank->edge_count);
	const struct endpoint *peer = op->peer;

	if (!peer && op->kind == OP_RECV && !op->endpoint->has_untraced_peers)
		peer = job_endpoint(state->job, op->endpoint->only_sender);
	*edge = (struct wait_edge){ .op = op, .owner = rank, .peer = rank_at(state, peer) };
	return edge;
}

static bool accepts_anything(const struct op *op)
{
	return op->kind == OP_RECV && !op->peer && !(op->flags & FLAG_TAGGED);
}

static bool has_ended_well(const struct rank_state *rank)
{
	return rank->has_finished && !was_given_up(rank);
}

/* Whether the rank has got on with other work while the receive stayed pending. */
static bool is_overtaken(const struct job_state *state, const struct rank_state *rank,
			 const struct ep_stats *stats, const struct op *op)
{
	/* An operation's number has 32 bits in a sample, and may be a little ahead of `calls`. */
	uint32_t later_calls = stats->samples.calls - op->number;

	/* Any other call would have ended a loop of peeks. */
	if (op->flags & FLAG_PEEK)
		return has_ended_well(rank);
	/* If the rank has ended well, one round after the receive's own is enough. */
	if (evidence_has(state->evidence, EVIDENCE_MESSAGES))
		return has_rounds_since(&stats->rounds, has_ended_well(rank) ? 2 : REPEATS,
					op->begin);
	/*
	 * Totals show no rounds. Nor do they show whether a rank that ended well had polled all
	 * along, or just once more before it closed.
	 */
	return has_ended_well(rank) || (later_calls >= RARE && later_calls < UINT32_MAX - RARE);
}

/* The number of the endpoint's pending receives that accept any message. */
static size_t recv_pool_size(const struct ep_stats *stats)
{
	size_t pool = 0, listed = 0;

	for_each(op, stats->pending, stats->pending_count) {
		pool += accepts_anything(op);
		listed += op->kind == OP_RECV;
	}
	/* The receives that samples do not list are taken to be like those that they do. */
	if (pool && stats->samples.pending_recvs > listed)
		pool += stats->samples.pending_recvs - listed;
	return pool;
}

/* A rank that is not taken to wait has still lost a peer that has left. */
static bool needs_edge(const struct job_state *state, const struct flow_wait *wait)
{
	return wait->is_accepted || (wait->peer && wait->peer->has_left && !flow_is_blocked(wait) &&
				     has_outlived(state, wait->waiter, wait->peer));
}

/* Returns the flow of a tagged credit, or NULL if it has none with a known sender. */
static const struct flow_wait *flow_of_recv(const struct job_state *state, const struct op *op)
{
	return hash_table_get(&state->tagged_flows, op->endpoint->number, op->tag) ?:
		       hash_table_get(&state->tagged_flows, op->endpoint->number, ALL_TAGS);
}

static void make_standing(struct wait_edge *edge)
{
	edge->is_preposted = edge->is_standing = true;
	edge->peer = NULL;
}

static void add_pending(struct job_state *state, struct rank_state *rank,
			const struct ep_stats *stats)
{
	bool has_pool = recv_pool_size(stats) >= REPEATS;

	for_each(op, stats->pending, stats->pending_count) {
		enum op_role role = op_role(op);
		struct wait_edge *edge;

		/* A flush is such a read, and stays pending while the GPU computes. */
		if (role == ROLE_CONTROL && op->kind == OP_READ)
			continue;
		edge = add_edge(state, rank, op);
		rank->pending_count += role != ROLE_STANDING;
		if (op->kind != OP_RECV)
			continue;
		edge->flow = role == ROLE_CREDIT ? flow_of_recv(state, op) : NULL;
		if (role == ROLE_STANDING || (edge->flow && !needs_edge(state, edge->flow)))
			make_standing(edge);
		else if (edge->flow)
			edge->peer = edge->flow->peer;
		else
			edge->is_preposted = op->flags & FLAG_MULTI_RECV ||
					     (has_pool && accepts_anything(op)) ||
					     is_overtaken(state, rank, stats, op);
	}
}

/* A tagged flow has its edges from its pending operations. */
static void add_flows(struct job_state *state, struct rank_state *rank)
{
	for_each(wait, rank->flows.waits, rank->flows.wait_count) {
		struct wait_edge *edge;
		struct op *op;

		if (wait->flow->is_tagged || !needs_edge(state, wait))
			continue;
		op = arena_new(&state->arena, struct op);
		*op = (struct op){
			.endpoint = flow_endpoint(wait),
			.bytes = NO_SIZE,
			.begin = wait->flow->since,
			.end = NO_TIME,
		};
		edge = add_edge(state, rank, op);
		edge->flow = wait;
		edge->peer = wait->peer;
	}
}

static void add_peeks(struct job_state *state, struct rank_state *rank,
		      const struct ep_stats *stats)
{
	/* With more sources than there are entries, naming some of them would hide the others. */
	bool has_overflowed =
		stats->peek_count == PEEK_PATTERNS_MAX && !stats->peeks[PEEK_PATTERNS_MAX - 1].peer;

	for (size_t i = has_overflowed ? PEEK_PATTERNS_MAX - 1 : 0; i < stats->peek_count; i++) {
		const struct op *peek = &stats->peeks[i];
		int64_t begin = MAX(peek->begin, rank->activity->last_op);

		if (peek->begin != NO_TIME &&
		    MIN(peek->end, rank->end_time) - begin >= state->stuck_ns)
			add_edge(state, rank, peek)->is_peek_summary = stats->has_peek_summaries;
	}
}

/* A spin is reported each time its length has doubled, so it may have lasted to the rank's end. */
static int64_t spin_length(const struct rank_state *rank, const struct pair_event *spin)
{
	int64_t to_end = rank->end_time - spin->time;

	return spin->is_ongoing && to_end / 2 <= spin->duration + BRIEF_NS ? to_end :
									     spin->duration;
}

bool is_stuck_spin(const struct job_state *state, const struct rank_state *rank,
		   const struct pair_stats *spins)
{
	return spins->worst.is_unresolved && spin_length(rank, &spins->worst) >= state->stuck_ns;
}

/* The edge gets an operation that stands for the call which libfabric keeps refusing. */
static void add_spin(struct job_state *state, struct rank_state *rank,
		     const struct pair_stats *spins)
{
	const struct rank_state *peer = rank_of(state, spins->peer);
	struct op *op = arena_new(&state->arena, struct op);

	*op = (struct op){
		.endpoint = rank->endpoints[0],
		.peer = peer && peer->endpoint_count ? peer->endpoints[0] : NULL,
		.bytes = NO_SIZE,
		.begin = spins->worst.time,
		.kind = spins->worst.op_kind,
	};
	add_edge(state, rank, op)->is_spin = true;
	rank->idle_ns = spin_length(rank, &spins->worst);
	rank->polling = POLLING_ACTIVE;
}

static int by_urgency(const void *left, const void *right)
{
	const struct wait_edge *a = left, *b = right;

	if (a->is_preposted != b->is_preposted)
		return a->is_preposted - b->is_preposted;
	if (a->is_standing != b->is_standing)
		return a->is_standing - b->is_standing;
	return COMPARE(b->op->begin, a->op->begin) ?: COMPARE(b->op->number, a->op->number);
}

/* A long message takes its time, and is not stuck while its packets move. */
static bool is_transferring(const struct job_state *state, const struct rank_state *rank)
{
	if (rank->activity->last_packet == NO_TIME ||
	    rank->end_time - rank->activity->last_packet >= state->stuck_ns)
		return false;
	for_each(edge, rank->edges, rank->edge_count)
		if (!edge->is_preposted && edge->op->bytes > LONG_MESSAGE && !edge->is_spin &&
		    !edge->flow)
			return true;
	return false;
}

/* The rank spends its time outside MPI, and only checks for a message from any rank. */
static bool computes_between_tests(const struct rank_state *rank)
{
	const struct position *position = &rank->position;

	for_each(part, position->parts, position->part_count)
		if (part->args.peer != EFA_TP_MPI_ANY)
			return false;
	return position->call && position->call->polls && position->may_compute &&
	       !rank->edges->peer && !rank->process->host->has_stalled;
}

void wait_edges_derive(struct job_state *state)
{
	for_each(rank, state->ranks, state->rank_count) {
		for_each(endpoint, rank->endpoints, rank->endpoint_count) {
			const struct ep_stats *stats = ep_stats_of(state->evidence, *endpoint);

			add_pending(state, rank, stats);
			if (!has_ended_well(rank))
				add_peeks(state, rank, stats);
		}
		add_flows(state, rank);
		for_each_pair(spins, rank, PAIR_EAGAIN)
			if (rank->endpoint_count && is_stuck_spin(state, rank, spins))
				add_spin(state, rank, spins);
		if (!rank->edge_count)
			continue;
		qsort(rank->edges, rank->edge_count, sizeof(*rank->edges), by_urgency);
		rank->is_edge_count_lower_bound = evidence_has(state->evidence, EVIDENCE_SAMPLES);
		rank->is_waiting = is_idle(rank) && !is_transferring(state, rank) &&
				   !computes_between_tests(rank) && !rank->edges->is_standing &&
				   (!rank->edges->is_preposted || was_given_up(rank));
	}
}
