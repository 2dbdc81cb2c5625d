/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A call gets an edge only to a rank that has yet to do its part. If both sides have made their
 * calls, the fault lies below MPI, and is left to the rules for operations.
 */

#include "config.h"

#include "analysis/doctor/state/call_edges.h"

#include <stdlib.h>

#include "analysis/doctor/state/call_messages.h"
#include "analysis/doctor/state/positions.h"

/* The members of a communicator that are furthest behind in its collectives. */
struct absent_members {
	/* The number of their latest collective. */
	uint64_t number;
	size_t count;
	/* The one that is most likely to be a cause. NULL if the trace shows no member. */
	const struct rank_state *first;
};

struct edge_finder {
	struct job_state *state;
	/* Of struct absent_members, by communicator. */
	struct hash_table absent;
	/* The struct mpi_call that took a lock, by window and target. */
	struct hash_table locks;
};

static void add_edge(struct job_state *state, struct rank_state *rank, struct call_edge edge)
{
	edge.waiter = rank;
	if (edge.peer)
		*arena_push(&state->arena, rank->calls.edges, rank->calls.edge_count) = edge;
	else
		rank->calls.has_unexplained_part = true;
}

/* A rank outside MPI is the surest cause. One in a collective most likely just waits. */
static int suspicion_of(const struct rank_state *rank)
{
	if (!rank->position.call)
		return rank->position.is_outside ? 3 : 2;
	return !is_collective_call(rank->position.parts);
}

static const struct absent_members *get_absent_members(struct edge_finder *finder, uint64_t comm)
{
	struct absent_members *absent = hash_table_get(&finder->absent, comm, 0);
	const struct rank_state **members;
	size_t count;

	if (absent)
		return absent;
	absent = arena_new(&finder->state->arena, struct absent_members);
	hash_table_put(&finder->absent, comm, 0, absent);
	absent->number = UINT64_MAX;
	members = comm_members(finder->state, comm, &count);
	for_each(member, members, count) {
		const struct mpi_args *latest;
		uint64_t number;

		if (!(*member)->position.mpi)
			continue;
		latest = latest_collective(*member, comm);
		number = latest ? latest->number : 0;
		if (number < absent->number)
			*absent = (struct absent_members){ number, .first = *member };
		if (number > absent->number)
			continue;
		absent->count++;
		if (absent->first && suspicion_of(*member) > suspicion_of(absent->first))
			absent->first = *member;
	}
	free(members);
	return absent;
}

static void add_collective(struct edge_finder *finder, struct rank_state *rank,
			   const struct mpi_call *part)
{
	const struct absent_members *absent = get_absent_members(finder, part->args.comm);

	add_edge(finder->state, rank,
		 (struct call_edge){
			 .peer = absent->number < part->args.number ? absent->first : NULL,
			 .part = part,
			 .kind = EDGE_COLLECTIVE,
			 .absent_count = absent->count,
		 });
}

static bool waits_on_window(const struct rank_state *rank, uint64_t window)
{
	const struct mpi_call *call = rank->position.call;

	return call && call->args.comm == window && !is_collective_call(call);
}

/* MPI_Win_lock() may return before the lock is granted. So a rank that waits on it is no holder. */
static void index_locks(struct edge_finder *finder, const struct rank_state *rank)
{
	const struct mpi_process *mpi = rank->position.mpi;

	for_each(lock, mpi->calls, mpi->call_count) {
		const int32_t keys[] = { lock->args.peer, EFA_TP_MPI_NONE };

		if (lock->role != EFA_TP_MPI_ROLE_LOCK || waits_on_window(rank, lock->args.comm))
			continue;
		for_each(key, keys, COUNT_OF(keys)) {
			const struct mpi_call *known =
				hash_table_get(&finder->locks, lock->args.comm, *key);

			if (!known || lock->args.tag > known->args.tag)
				hash_table_put(&finder->locks, lock->args.comm, *key, (void *)lock);
		}
	}
}

static bool wants_exclusive_lock(const struct rank_state *rank, const struct mpi_call *part)
{
	const struct mpi_process *mpi = rank->position.mpi;

	for_each(call, mpi->calls, mpi->call_count)
		if (call->site->kind == EFA_TP_MPI_LOCK && call->args.comm == part->args.comm &&
		    call->args.peer == part->args.peer &&
		    call->args.tag == EFA_TP_MPI_LOCK_EXCLUSIVE)
			return true;
	return false;
}

static void add_rma(struct edge_finder *finder, struct rank_state *rank,
		    const struct mpi_call *part)
{
	const struct mpi_args *args = &part->args;
	const struct rank_state *target = world_rank(finder->state, args->peer);
	const struct mpi_call *lock =
		hash_table_get(&finder->locks, args->comm, args->peer == EFA_TP_MPI_ANY ? EFA_TP_MPI_NONE : args->peer) ?:
			hash_table_get(&finder->locks, args->comm, EFA_TP_MPI_ANY);
	struct call_edge edge = { .part = part, .kind = EDGE_TARGET, .is_guessed = true };

	if (lock &&
	    (lock->args.tag == EFA_TP_MPI_LOCK_EXCLUSIVE || wants_exclusive_lock(rank, part)))
		edge = (struct call_edge){ .peer = rank_of(finder->state, lock->site->process),
					   .part = part,
					   .kind = EDGE_LOCK,
					   .lock = lock };
	else if (target && target->position.is_outside)
		edge.peer = target;
	add_edge(finder->state, rank, edge);
}

/* Whether the pending operations show that the rank waits, but not for this peer. */
static bool is_ruled_out(const struct rank_state *rank, const struct rank_state *peer)
{
	bool has_known_peer = false;

	for_each(edge, rank->edges, rank->is_waiting ? rank->edge_count : 0) {
		if (edge->is_preposted || edge->is_peer_guessed)
			continue;
		if (edge->peer == peer)
			return false;
		has_known_peer |= edge->peer != NULL;
	}
	return has_known_peer && !rank->is_edge_count_lower_bound;
}

static void add_message(struct job_state *state, struct rank_state *rank,
			const struct mpi_call *part, bool is_send)
{
	struct envelope envelope = envelope_of(part->site, &part->args, is_send);
	const struct rank_state *peer =
		world_rank(state, is_send ? envelope.dest : envelope.source);
	bool is_one_of_several =
		rank->position.part_count > 1 || part->site->kind == EFA_TP_MPI_SENDRECV;

	if ((is_send ? envelope.dest : envelope.source) == EFA_TP_MPI_PROC_NULL)
		return;
	if (!is_send && envelope.source == EFA_TP_MPI_ANY) {
		rank->calls.awaits_anyone = true;
	} else if (!peer || !peer->position.mpi || has_done_its_part(peer, rank, part, is_send)) {
		rank->calls.has_unexplained_part = true;
		return;
	} else if (!is_one_of_several || !is_ruled_out(rank, peer)) {
		add_edge(state, rank,
			 (struct call_edge){ .peer = peer,
					     .part = part,
					     .kind = EDGE_MESSAGE,
					     .is_guessed = is_one_of_several });
	}
	if (!is_send && !rank->calls.missed_send) {
		rank->calls.missed_send = find_missed_send(state, rank, part);
		rank->calls.missed_recv = rank->calls.missed_send ? part : NULL;
	}
}

static void add_part(struct edge_finder *finder, struct rank_state *rank,
		     const struct mpi_call *part)
{
	enum efa_tp_mpi_kind kind = part->site->kind;

	if (is_collective_call(part))
		return add_collective(finder, rank, part);
	if (kind == EFA_TP_MPI_RMA || kind == EFA_TP_MPI_LOCK || kind == EFA_TP_MPI_SYNC)
		return add_rma(finder, rank, part);
	if (site_receives(part->site))
		add_message(finder->state, rank, part, false);
	if (site_sends(part->site))
		add_message(finder->state, rank, part, true);
	rank->calls.has_unexplained_part |= !site_receives(part->site) && !site_sends(part->site);
}

/* MPI_Waitany() and its kin need only one request, which may be one that cannot be followed. */
static bool may_end_otherwise(const struct rank_state *rank)
{
	const struct mpi_call *call = rank->position.call;

	return call && (strstr(call->site->name, "any") || strstr(call->site->name, "some")) &&
	       (rank->calls.has_unexplained_part || call->requests > rank->position.part_count);
}

void call_edges_derive(struct job_state *state)
{
	struct edge_finder finder = { .state = state };

	for_each(rank, state->ranks, state->rank_count)
		if (rank->position.mpi)
			index_locks(&finder, rank);
	for_each(rank, state->ranks, state->rank_count) {
		const struct mpi_call *call = rank->position.call;

		/* The parts of a loop over several peers are only those of its latest call. */
		rank->calls.awaits_anyone =
			call && call->polls && call->args.peer == EFA_TP_MPI_ANY;
		for_each(part, rank->position.parts,
			 rank->calls.awaits_anyone ? 0 : rank->position.part_count)
			add_part(&finder, rank, part);
		if (may_end_otherwise(rank))
			rank->calls = (struct call_chain){ .has_unexplained_part = true };
	}
	hash_table_free(&finder.absent, NULL);
	hash_table_free(&finder.locks, NULL);
}
