/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A search goes backwards along the edges from each kind of root in turn, the surest first. A rank
 * that it does not reach is in a cycle, or waits for one.
 */

#include "config.h"

#include "analysis/doctor/state/call_graph.h"

#include <stdlib.h>

#include "analysis/doctor/state/call_edges.h"
#include "analysis/doctor/state/mismatches.h"
#include "analysis/doctor/state/positions.h"
#include "base/compare.h"

struct edge_list {
	const struct call_edge **each;
	size_t count;
};

struct search {
	struct job_state *state;
	/* By the index of the awaited rank. */
	struct edge_list *incoming;
	struct rank_state **queue;
	size_t count;
};

static void start_at(struct search *search, struct rank_state *root, enum call_root_kind kind)
{
	root->calls.root = root;
	root->calls.root_kind = kind;
	search->queue[search->count++] = root;
}

static void join_chain(struct search *search, struct rank_state *waiter,
		       const struct rank_state *root)
{
	struct call_chain *end = &rank_to_modify(search->state, root)->calls;

	waiter->calls.root = root;
	end->waiter_count++;
	end->nearest = end->nearest ?: waiter;
	search->queue[search->count++] = waiter;
}

static void search_backwards(struct search *search)
{
	for (size_t i = 0; i < search->count; i++) {
		const struct rank_state *awaited = search->queue[i];
		const struct edge_list *incoming =
			&search->incoming[awaited - search->state->ranks];

		for_each(edge, incoming->each, incoming->count) {
			struct rank_state *waiter = rank_to_modify(search->state, (*edge)->waiter);

			if (waiter->calls.root)
				continue;
			waiter->calls.edge = *edge;
			join_chain(search, waiter, awaited->calls.root);
		}
	}
	search->count = 0;
}

/* What the members of a communicator do after a mismatch follows from it. */
static void search_from_mismatch(struct search *search, const struct mpi_comm *comm)
{
	struct job_state *state = search->state;
	const struct rank_state *minority =
		rank_of(state, minority_variant(comm->mismatch)->site->process);
	const struct rank_state **members;
	size_t count;

	if (!minority || minority->calls.root)
		return;
	start_at(search, rank_to_modify(state, minority), ROOT_MISMATCH);
	members = comm_members(state, comm->id, &count);
	for_each(member, members, count)
		if ((*member)->position.call && !(*member)->calls.root)
			join_chain(search, rank_to_modify(state, *member), minority);
	free(members);
	search_backwards(search);
}

static bool is_outside(const struct job_state *state, const struct rank_state *rank)
{
	return rank->position.is_outside && !rank->has_crashed && rank != state->first_dead;
}

static bool is_unexplained(const struct job_state *state __attribute__((unused)),
			   const struct rank_state *rank)
{
	return !rank->position.call || (!rank->calls.edge_count && !rank->calls.awaits_anyone);
}

/* A sender that some third rank holds up may send the right message yet. */
static bool has_near_miss(const struct job_state *state, const struct rank_state *rank)
{
	return rank->calls.missed_send &&
	       (rank->near_miss || !rank_of(state, rank->calls.missed_send->process)->calls.root);
}

static bool has_sure_near_miss(const struct job_state *state, const struct rank_state *rank)
{
	return rank->near_miss && has_near_miss(state, rank);
}

static bool has_finalized_early(const struct job_state *state __attribute__((unused)),
				const struct rank_state *rank)
{
	return is_in_finalize(rank);
}

static bool awaits_anyone(const struct job_state *state __attribute__((unused)),
			  const struct rank_state *rank)
{
	return rank->calls.awaits_anyone;
}

static bool is_needed_outside_finalize(const struct search *search, const struct rank_state *rank)
{
	const struct edge_list *incoming = &search->incoming[rank - search->state->ranks];

	for_each(edge, incoming->each, incoming->count)
		if (!(*edge)->waiter->calls.root && !is_in_finalize((*edge)->waiter))
			return true;
	return false;
}

static void search_from(struct search *search, enum call_root_kind kind,
			bool (*is_root)(const struct job_state *, const struct rank_state *))
{
	for_each(rank, search->state->ranks, search->state->rank_count)
		if (!rank->calls.root && is_root(search->state, rank) &&
		    (kind != ROOT_FINALIZED || is_needed_outside_finalize(search, rank)))
			start_at(search, rank, kind);
	search_backwards(search);
}

/*
 * How likely the edge's peer is to be at fault in a cycle. If few ranks are absent from a
 * collective, they are wrong and not the others.
 */
static int64_t suspicion_of(const struct job_state *state, const struct call_edge *edge)
{
	const struct mpi_comm *comm = mpi_comm_find(mpi_of(state), edge->part->args.comm);

	if (edge->kind == EDGE_LOCK)
		return INT64_MAX;
	if (edge->kind != EDGE_COLLECTIVE || !comm)
		return 0;
	return INT64_MAX - 1 - (int64_t)(edge->absent_count << 32 | comm->size);
}

/* `rank` has no root, so it has an edge to another rank that has none. */
static void search_from_cycle(struct search *search, struct rank_state *rank)
{
	struct job_state *state = search->state;
	const struct call_edge *best;
	struct rank_state *root;
	bool is_tied = false;

	for (; !rank->calls.edge; rank = rank_to_modify(state, rank->calls.edge->peer))
		rank->calls.edge = rank->calls.edges;
	for (best = rank->calls.edge; !rank->calls.is_in_cycle;
	     rank = rank_to_modify(state, rank->calls.edge->peer)) {
		const struct call_edge *edge = rank->calls.edge;
		int order = COMPARE(suspicion_of(state, edge), suspicion_of(state, best));

		rank->calls.is_in_cycle = true;
		is_tied = order ? is_tied && order < 0 : edge != best;
		if (order > 0 || (!order && edge->peer < best->peer))
			best = edge;
	}
	root = rank_to_modify(state, best->peer);
	root->calls.is_tied = is_tied;
	root->calls.nearest = best->waiter;
	start_at(search, root, ROOT_CYCLE);
	for (rank = rank_to_modify(state, root->calls.edge->peer); rank != root;
	     rank = rank_to_modify(state, rank->calls.edge->peer))
		join_chain(search, rank, root);
	search_backwards(search);
}

/* A receive from any rank can be satisfied for as long as any other rank can go on. */
static void judge_wildcards(struct job_state *state)
{
	bool do_all_wait = state->job->ranks_seen >= state->job->rank_count;

	for_each(rank, state->ranks, state->rank_count)
		do_all_wait &= rank->calls.root->calls.root_kind >= ROOT_FINALIZED &&
			       !rank->position.may_compute;
	for_each(rank, state->ranks, do_all_wait ? 0 : state->rank_count)
		if (rank->calls.root == rank && rank->calls.root_kind == ROOT_ANY_SOURCE)
			rank->calls.root_kind = ROOT_UNEXPLAINED;
}

/* If just one rank is not waiting, a receive from any rank probably waits for that. */
static void guess_senders(struct job_state *state)
{
	const struct rank_state *only = NULL;

	for_each(rank, state->ranks, state->rank_count) {
		if (only && !rank->position.call)
			return;
		only = rank->position.call ? only : rank;
	}
	for_each(rank, state->ranks, only ? state->rank_count : 0)
		if (rank->calls.awaits_anyone && !rank->position.may_compute)
			*arena_push(&state->arena, rank->calls.edges, rank->calls.edge_count) =
				(struct call_edge){ rank, only, rank->position.parts, EDGE_MESSAGE,
						    .is_guessed = true };
}

/* An error, a silent NIC or a death stops calls that would otherwise have been right. */
static bool has_fault_below_mpi(const struct job_state *state)
{
	for_each(rank, state->ranks, state->rank_count)
		if (rank->error_cause || rank->stop_cause == CAUSE_NETWORK || rank->has_crashed ||
		    rank->has_vanished)
			return true;
	return false;
}

static bool explains_hang(const struct job_state *state)
{
	bool is_explained = false;

	for_each(rank, state->ranks, state->rank_count) {
		enum call_root_kind kind = rank->calls.root->calls.root_kind;

		/* The operations show a wrong tag whose send the calls do not. */
		if (rank->near_miss && kind != ROOT_NEAR_MISS && kind != ROOT_MISMATCH &&
		    !(rank->position.call && is_collective_call(rank->position.parts)))
			return false;
		is_explained |= rank->position.call && kind != ROOT_UNEXPLAINED;
	}
	return is_explained && !has_fault_below_mpi(state);
}

void call_graph_derive(struct job_state *state)
{
	struct search search = { .state = state };
	const struct mpi_comm *first_mismatch = find_first_mismatch(state);

	call_edges_derive(state);
	guess_senders(state);
	search.incoming = memory_zalloc(state->rank_count + 1, sizeof(*search.incoming));
	search.queue = memory_zalloc(state->rank_count + 1, sizeof(void *));
	for_each(rank, state->ranks, state->rank_count) {
		for_each(edge, rank->calls.edges, rank->calls.edge_count) {
			struct edge_list *list = &search.incoming[edge->peer - state->ranks];

			*arena_push(&state->arena, list->each, list->count) = edge;
		}
	}
	if (first_mismatch)
		search_from_mismatch(&search, first_mismatch);
	search_from(&search, ROOT_NEAR_MISS, has_sure_near_miss);
	search_from(&search, ROOT_OUTSIDE, is_outside);
	search_from(&search, ROOT_UNEXPLAINED, is_unexplained);
	search_from(&search, ROOT_NEAR_MISS, has_near_miss);
	search_from(&search, ROOT_FINALIZED, has_finalized_early);
	search_from(&search, ROOT_ANY_SOURCE, awaits_anyone);
	for_each(rank, state->ranks, state->rank_count)
		if (!rank->calls.root)
			search_from_cycle(&search, rank);
	judge_wildcards(state);
	state->do_calls_explain_hang = explains_hang(state);
	free(search.incoming);
	free(search.queue);
}
