/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Where a rank is at the end of the trace, going by its MPI calls and its stack. */

#ifndef DOCTOR_STATE_POSITION_H
#define DOCTOR_STATE_POSITION_H

#include "model/code/stacks.h"
#include "model/mpi/state.h"

struct rank_state;

/* positions.c */
struct position {
	/* NULL if the trace does not show where the rank is in MPI. */
	const struct mpi_process *mpi;
	/* The call or the loop of tests that the rank has been in for long, or NULL. */
	const struct mpi_call *call;
	/* What `call` waits for: its requests if it has any, and otherwise itself. */
	const struct mpi_call *parts;
	size_t part_count;
	/* The rank has made no MPI call for long. `returned` is its latest call, or NULL. */
	bool is_outside;
	const struct mpi_call *returned;
	/* For how long it has been in `call`, or outside. */
	int64_t age;
	/* The rank may be computing, in another thread or between its tests. */
	bool may_compute;
	/* The stack of its main thread, if that still holds. Otherwise NULL. */
	const struct thread_stack *stack;
};

enum call_edge_kind {
	/* The peer has yet to send, or to receive. */
	EDGE_MESSAGE,
	/* The peer has yet to begin the collective. */
	EDGE_COLLECTIVE,
	/* The peer holds a lock that the waiter needs. */
	EDGE_LOCK,
	/* The peer is the target of RMA, and has yet to make progress. */
	EDGE_TARGET,
};

/* An edge of the wait-for graph of MPI calls. */
struct call_edge {
	const struct rank_state *waiter, *peer;
	/* One of the waiter's `parts`. */
	const struct mpi_call *part;
	enum call_edge_kind kind;
	/* The part may be complete already, or may be meant for another peer. */
	bool is_guessed;
	/* For EDGE_LOCK: the call that took the lock. */
	const struct mpi_call *lock;
	/* For EDGE_COLLECTIVE: the number of members that are as far behind as `peer`. */
	size_t absent_count;
};

/* Why a chain of MPI calls ends at a rank. */
enum call_root_kind {
	/* The calls do not show why, as when a message is on its way. */
	ROOT_UNEXPLAINED,
	/* The rank called another collective than the others, or gave another root. */
	ROOT_MISMATCH,
	/* It waits for a message, and the sender has sent another. */
	ROOT_NEAR_MISS,
	ROOT_OUTSIDE,
	ROOT_FINALIZED,
	/* It waits for a message from any rank, and all others wait too. */
	ROOT_ANY_SOURCE,
	ROOT_CYCLE,
};

/* call_edges.c and call_graph.c: a rank's place in that graph. */
struct call_chain {
	struct call_edge *edges;
	size_t edge_count;
	/* The edge that leads towards `root`. NULL in a root, unless it is in a cycle. */
	const struct call_edge *edge;
	/* Where the chain ends. In a cycle, that is the member most likely to be at fault. */
	const struct rank_state *root;
	bool is_in_cycle;
	/* A part of its call needs a message from any rank. */
	bool awaits_anyone;
	/* A part of its call needs nothing more from any rank, or cannot be followed. */
	bool has_unexplained_part;
	/* If it waits for a message and has been sent another: the receive, and the send. */
	const struct mpi_call *missed_recv;
	const struct mpi_site *missed_send;

	/* The rest is only set in a root. */
	enum call_root_kind root_kind;
	/* The ranks whose chains end here, without the root itself, and the nearest of them. */
	size_t waiter_count;
	const struct rank_state *nearest;
	/* For ROOT_CYCLE: another member is just as likely to be at fault. */
	bool is_tied;
};

#endif /* DOCTOR_STATE_POSITION_H */
