/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * What the doctor derives from the evidence before any rule runs: the state of each rank when the
 * trace ended, and who waited for whom. Rules only read it. A rank here is any traced process, even
 * one that has no MPI rank. derive.c runs the steps, and each group of members names the file that
 * sets it.
 */

#ifndef DOCTOR_STATE_RANK_STATE_H
#define DOCTOR_STATE_RANK_STATE_H

#include <sys/param.h>

#include "analysis/doctor/evidence/evidence.h"
#include "analysis/doctor/state/cause.h"
#include "analysis/doctor/state/position.h"

/* flow_waits.c: a rank's side of a flow, which needs the other side to act. */
struct flow_wait {
	const struct flow *flow;
	const struct rank_state *waiter;
	/* NULL if the other side is not in the trace. */
	const struct rank_state *peer;
	/* The next in the list at peer->flows.incoming. */
	const struct flow_wait *next_incoming;
	/* Nothing has moved for much longer than is normal. */
	bool is_long;
	/* The rank is seen to need its peer. Otherwise it may compute, or have nothing to send. */
	bool is_certain;
	/* The rank is taken to wait. */
	bool is_accepted;
};

struct rank_flows {
	struct flow_wait *waits;
	size_t wait_count;
	/* The long waits for this rank. */
	const struct flow_wait *incoming;
	/* When it last sent a transfer, or 0. */
	int64_t last_sent;
	/* Its long waits have been accepted or rejected. */
	bool is_decided;
	/* Others wait for it, but for no longer than they have done before. */
	bool has_precedent;
	/* It has receives posted for long, but all whom it may wait for are in that state too. */
	bool is_in_standstill;
};

/* An edge of the wait-for graph: an operation that was pending at its rank's end, or a flow. */
struct wait_edge {
	/* For a flow without such an operation, this stands in for one. */
	const struct op *op;
	/* The flow that the edge is part of, or NULL. */
	const struct flow_wait *flow;
	const struct rank_state *owner;
	/* The rank that would have to act, or NULL if that is not known. */
	const struct rank_state *peer;
	/* The next edge in the list at peer->chain.incoming. */
	const struct wait_edge *next_incoming;
	/* The operation names no peer, so `peer` is a guess. */
	bool is_peer_guessed;
	/* The operation is a receive that was posted in advance, for whatever may come. */
	bool is_preposted;
	/* It is also one for which the runtime does not wait, whatever else happens. */
	bool is_standing;
	/* The edge stands for a call that keeps returning -FI_EAGAIN. */
	bool is_spin;
	/* The edge stands for the peeks that efa:wait_peek sums up. */
	bool is_peek_summary;
	/* unreceived.c: the operation is a short send that seems to be lost in the network. */
	bool is_undelivered;
	/* errors.c: it is a read or a write that needs only the peer's NIC, which does not answer.
	 */
	bool is_unanswered;
};

/* A rank's place in the wait-for graph. */
struct wait_chain {
	/* The edges of those that wait for this rank, as a list. */
	const struct wait_edge *incoming;
	/* The edge that leads towards `root`. In a root, its first edge, which may be NULL. */
	const struct wait_edge *edge;
	/* Where the chain ends: this rank, another one, or the lowest rank of a cycle. */
	const struct rank_state *root;
	/* The number of edges from here to the root, or to the cycle. */
	unsigned int depth;
	bool is_in_cycle;
	/* Only in a root: how many ranks' chains end here, not counting the cycle's members. */
	size_t waiter_count;
	/* Only in a root: a waiter with the greatest depth, or NULL. */
	const struct rank_state *farthest;
};

enum polling {
	POLLING_UNKNOWN,
	POLLING_ACTIVE,
	/* The rank has neither posted nor polled for job_state.stuck_ns. */
	POLLING_STOPPED,
};

/* A part of job_state.pairs. Both are NULL if it is empty. */
struct pair_range {
	const struct pair_stats *const *begin, *const *end;
};

struct rank_state {
	/* derive.c: the rank's part of the evidence. */
	const struct process *process;
	const struct activity *activity;
	const struct endpoint **endpoints;
	size_t endpoint_count;
	/* By enum pair_kind. Use for_each_pair(). */
	struct pair_range pairs[PAIR_KINDS];

	/* final_state.c: up to when the trace knows of the rank. */
	int64_t end_time;
	/* At `end_time` the rank exited, closed all its endpoints, or vanished. */
	bool has_left;
	/* It left in good order. */
	bool has_finished;
	/* It left by a fault of its own, and not because it was asked to. */
	bool has_crashed;
	/* It left with the rest of its host's trace. */
	bool has_vanished;
	enum polling polling;
	/* How much later than the real poll `activity->last_poll` may be. */
	int64_t poll_time_error;
	/* For how long the rank has polled without a completion, or 0 if that is not long. */
	int64_t idle_ns;

	/* flow_waits.c */
	struct rank_flows flows;

	/* wait_edges.c: the latest first, except that preposted receives come last. */
	struct wait_edge *edges;
	size_t edge_count;
	/* The operations that it has pending, without standing buffers. */
	size_t pending_count;
	/* The rank may have more operations pending than that. */
	bool is_edge_count_lower_bound;
	/* The rank is idle because it waits for one of its edges. */
	bool is_waiting;

	/* wait_graph.c */
	struct wait_chain chain;

	/* errors.c: the failures of the rank's operations and packets that matter. */
	struct rank_error *errors;
	size_t error_count;
	/* How many (sender, peer) pairs, with this rank as either, get no answer from the NIC. */
	size_t unanswered_paths;
	/* It is the peer in one of them. */
	bool is_silent_to_a_peer;
	/* The cause of an error that the rank has not got past, or CAUSE_UNKNOWN for no error. */
	enum fault_cause error_cause;

	/* stalls.c */
	struct open_batch *open_batches;
	size_t open_batch_count;
	/*
	 * Why the rank's own work has stopped: `error_cause`, a stall, or an undelivered message.
	 * It is CAUSE_UNKNOWN if none of these applies. Otherwise the rank's waits are symptoms.
	 */
	enum fault_cause stop_cause;

	/* unreceived.c: one queue for each endpoint that has unreceived messages. */
	struct unreceived_queue *unreceived;
	size_t unreceived_count;
	/* A pending receive that a message has just failed to match, or NULL. */
	const struct wait_edge *near_miss;

	/* position.h describes these. */
	struct position position;
	struct call_chain calls;
};

/* The medians of the ranks that make about as many calls as most do. */
struct pause_norm {
	int64_t calls, paused_ns, waited_ns;
	size_t rank_count;
};

struct job_state {
	const struct job *job;
	const struct evidence *evidence;
	/* In the order of process_compare(). */
	struct rank_state *ranks;
	size_t rank_count;
	/* By process.number. Use rank_of(). */
	struct rank_state **by_number;
	/* All of evidence.pairs, sorted. */
	const struct pair_stats **pairs;
	/* STUCK_NS, or less for a snapshot that a shorter --stall has saved. */
	int64_t stuck_ns;
	/* The first rank to end badly while others went on, or NULL. */
	const struct rank_state *first_dead;
	/* The job's time: from its first call to its last, or to the end of a wait. */
	int64_t duration;
	/* flow_waits.c: of struct flow_wait, by the receiving endpoint's number and the tag. */
	struct hash_table tagged_flows;
	/* call_graph.c: MPI calls show why the job hangs, better than its operations could. */
	bool do_calls_explain_hang;
	/* pauses.c */
	struct pause_norm pause_norm;
	/* nics.c: the NICs that the endpoints use. */
	const struct nic_stats **nics;
	size_t nic_count;
	struct hash_table nics_by_gid;
	struct arena arena;
};

/* Iterates over the rank's struct pair_stats of one kind, in the order of peer and code. */
#define for_each_pair(stats, rank, kind)                                                     \
	for (const struct pair_stats *const *at_##stats = (rank)->pairs[kind].begin, *stats; \
	     at_##stats != (rank)->pairs[kind].end && (stats = *at_##stats); at_##stats++)

/* Returns NULL for NULL, and for a process that the setup events lack. */
static inline const struct rank_state *rank_of(const struct job_state *state,
					       const struct process *process)
{
	return process ? state->by_number[process->number] : NULL;
}

static inline const struct rank_state *rank_at(const struct job_state *state,
					       const struct endpoint *endpoint)
{
	return rank_of(state, process_or_null(endpoint));
}

/*
 * How far the aligned clocks of two hosts may differ at `time`. If no bound is known this is 0, and
 * the clocks are trusted, since no hang could be diagnosed otherwise.
 */
static inline int64_t host_clock_error(const struct job_state *state, const struct host *a,
				       const struct host *b, int64_t time)
{
	const struct clocks *clocks = &state->evidence->model->clocks;
	struct clock_bound bound = clocks_bound(clocks, a->number, b->number);
	int64_t error = clocks_error(clocks, &bound, time);

	return error == CLOCK_UNKNOWN ? 0 : error;
}

/* The least that `rank` can have run on after `time`, which is from the clock of `other`. */
static inline int64_t time_to_end(const struct job_state *state, const struct rank_state *rank,
				  const struct process *other, int64_t time)
{
	return rank->end_time - time -
	       host_clock_error(state, rank->process->host, other->host, time);
}

/* For the files of this directory, which alone get a state that is not const. */
static inline struct rank_state *rank_to_modify(struct job_state *state,
						const struct rank_state *rank)
{
	return &state->ranks[rank - state->ranks];
}

static inline const struct process *rank_process(const struct rank_state *rank)
{
	return rank ? rank->process : NULL;
}

/* Whether the rank has been polling for a long time without a completion. */
static inline bool is_idle(const struct rank_state *rank)
{
	return rank->idle_ns;
}

/* The rank's latest call, completion or poll, or NO_TIME. */
static inline int64_t last_active_time(const struct rank_state *rank)
{
	return MAX(rank->activity->last_op, rank->activity->last_poll);
}

/* Whether the rank was ended from outside, or the recorder took the job for hung. */
static inline bool was_given_up(const struct rank_state *rank)
{
	return (rank->has_left && !rank->has_finished) || rank->process->host->has_stalled ||
	       rank->process->host->was_signalled;
}

static inline bool is_in_collective(const struct rank_state *rank)
{
	const struct op *op = rank->is_waiting ? rank->edges->op : NULL;

	return op && op->flags & FLAG_TAGGED && tag_is_collective(rank->process, op->tag);
}

/* For how long the operation has been pending. */
static inline int64_t edge_age(const struct wait_edge *edge)
{
	return edge->op->begin == NO_TIME ? edge->owner->idle_ns :
					    MAX(edge->owner->end_time - edge->op->begin, 0);
}

static inline bool uses_efa(const struct endpoint *endpoint)
{
	return !strcmp(endpoint->domain->provider, "efa");
}

#endif /* DOCTOR_STATE_RANK_STATE_H */
