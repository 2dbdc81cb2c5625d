/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Follows each rank's MPI call to the end of its chain of waiting. */

#ifndef DOCTOR_STATE_CALL_GRAPH_H
#define DOCTOR_STATE_CALL_GRAPH_H

#include "analysis/doctor/state/rank_state.h"

void call_graph_derive(struct job_state *state);

/* Whether the rank is a root of this kind, and the calls are to explain the hang. */
static inline bool is_call_root(const struct job_state *state, const struct rank_state *rank,
				enum call_root_kind kind)
{
	return state->do_calls_explain_hang && rank->calls.root == rank &&
	       rank->calls.root_kind == kind && (rank->position.call || rank->calls.waiter_count);
}

/* For the root of a cycle: whether it is in one collective, and absent from another. */
static inline bool has_skipped_collective(const struct rank_state *root)
{
	return root->calls.edge->kind == EDGE_COLLECTIVE &&
	       root->calls.nearest->calls.edge->kind == EDGE_COLLECTIVE;
}

#endif /* DOCTOR_STATE_CALL_GRAPH_H */
