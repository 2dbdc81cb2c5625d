/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A breadth-first search goes backwards along the edges, from every rank that waits for no known
 * peer. A rank that the search does not reach is in a cycle, or waits for one.
 */

#include "config.h"

#include "analysis/doctor/state/wait_graph.h"

#include <stdlib.h>

/* A preposted receive counts only if the rank has nothing else to wait for. */
static bool is_followed(const struct wait_edge *edge)
{
	return edge->peer && (!edge->is_preposted || edge->owner->edges->is_preposted);
}

static bool has_known_peer(const struct rank_state *rank)
{
	for_each(edge, rank->edges, rank->edge_count)
		if (is_followed(edge))
			return true;
	return false;
}

/* How likely a rank is to be the first cause. A waiter goes to the likeliest root it reaches. */
enum root_priority {
	ROOT_DEAD,
	ROOT_NOT_POLLING,
	ROOT_OTHER,
	NOT_A_ROOT,
};

static enum root_priority root_priority_of(const struct rank_state *rank)
{
	if (rank->is_waiting)
		return has_known_peer(rank) ? NOT_A_ROOT : ROOT_OTHER;
	if (rank->polling == POLLING_STOPPED && !rank->has_crashed)
		return ROOT_NOT_POLLING;
	return rank->has_left && !rank->has_finished ? ROOT_DEAD : ROOT_OTHER;
}

/* A receive from any source waits for the first rank to die, or for the only one not waiting. */
static const struct rank_state *likely_sender(const struct job_state *state, bool *do_all_wait)
{
	/* If the trace lacks some ranks, any number of them may be running. */
	size_t running = state->job->rank_count > state->job->ranks_seen ? 2 : 0;
	const struct rank_state *latest = NULL;

	for_each(rank, state->ranks, state->rank_count) {
		if (!rank->is_waiting && rank->endpoint_count) {
			running++;
			latest = rank;
		}
	}
	*do_all_wait = !running;
	return state->first_dead ?: running == 1 ? latest : NULL;
}

/* Whether the rank's first edge is a receive that any rank of the trace might satisfy. */
static bool needs_guess(const struct job_state *state, const struct rank_state *rank)
{
	const struct wait_edge *edge = rank->edges;

	if (!rank->is_waiting && (!edge || !state->first_dead || rank == state->first_dead))
		return false;
	return !has_known_peer(rank) && edge->op->kind == OP_RECV && !edge->is_spin &&
	       !edge->is_standing && !edge->op->endpoint->has_untraced_peers;
}

/*
 * If all ranks wait, one that is in a collective waits for one that is not. Any other is taken to
 * wait for the previous rank, which closes a cycle.
 */
static void guess_peers(struct job_state *state)
{
	bool do_all_wait;
	const struct rank_state *likely = likely_sender(state, &do_all_wait);
	const struct rank_state *previous = NULL, *outside_collective = NULL;

	for_each(rank, state->ranks, state->rank_count) {
		if (!rank->is_waiting)
			continue;
		previous = rank;
		if (!outside_collective && !is_in_collective(rank))
			outside_collective = rank;
	}
	for_each(rank, state->ranks, state->rank_count) {
		if (needs_guess(state, rank)) {
			rank->edges->peer = do_all_wait && previous != rank ? previous : likely;
			if (do_all_wait && outside_collective && is_in_collective(rank))
				rank->edges->peer = outside_collective;
			rank->edges->is_peer_guessed = true;
		}
		if (rank->is_waiting)
			previous = rank;
	}
}

/* Goes from the highest rank down, so that each list starts with the lowest waiter. */
static void link_incoming_edges(struct job_state *state)
{
	for (size_t i = state->rank_count; i--;) {
		struct rank_state *rank = &state->ranks[i];

		for_each(edge, rank->edges, rank->is_waiting ? rank->edge_count : 0) {
			if (!is_followed(edge))
				continue;
			edge->next_incoming = edge->peer->chain.incoming;
			rank_to_modify(state, edge->peer)->chain.incoming = edge;
		}
	}
}

/* `queue` starts with `count` ranks that have a root, and has room for all ranks. */
static void search_backwards(struct job_state *state, struct rank_state **queue, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		const struct wait_chain *awaited = &queue[i]->chain;
		struct rank_state *root = rank_to_modify(state, awaited->root);

		for (const struct wait_edge *edge = awaited->incoming; edge;
		     edge = edge->next_incoming) {
			struct rank_state *waiter = rank_to_modify(state, edge->owner);

			if (waiter->chain.root)
				continue;
			waiter->chain.root = root;
			waiter->chain.edge = edge;
			waiter->chain.depth = awaited->depth + 1;
			root->chain.waiter_count++;
			root->chain.farthest = waiter;
			queue[count++] = waiter;
		}
	}
}

/* `rank` has no root, so it waits for another rank that has none. The walk must reach a cycle. */
static void find_cycle(struct job_state *state, struct rank_state *rank, struct rank_state **queue)
{
	struct rank_state *lowest;
	size_t count = 0;

	for (; !rank->chain.edge; rank = rank_to_modify(state, rank->chain.edge->peer))
		for (rank->chain.edge = rank->edges; !rank->chain.edge->peer;)
			rank->chain.edge++;
	for (lowest = rank; !rank->chain.is_in_cycle;
	     rank = rank_to_modify(state, rank->chain.edge->peer)) {
		rank->chain.is_in_cycle = true;
		lowest = MIN(lowest, rank);
		queue[count++] = rank;
	}
	for_each(member, queue, count)
		(*member)->chain.root = lowest;
	search_backwards(state, queue, count);
}

void wait_graph_derive(struct job_state *state)
{
	struct rank_state **queue = memory_zalloc(state->rank_count + 1, sizeof(void *));

	guess_peers(state);
	link_incoming_edges(state);
	for (enum root_priority priority = 0; priority < NOT_A_ROOT; priority++) {
		size_t count = 0;

		for_each(rank, state->ranks, state->rank_count) {
			if (root_priority_of(rank) != priority)
				continue;
			rank->chain.root = rank;
			rank->chain.edge = rank->edges;
			queue[count++] = rank;
		}
		search_backwards(state, queue, count);
	}
	for_each(rank, state->ranks, state->rank_count)
		if (!rank->chain.root)
			find_cycle(state, rank, queue);
	free(queue);
}
