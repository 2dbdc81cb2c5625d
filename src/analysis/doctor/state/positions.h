/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Sets each rank's position, and looks up what its MPI calls refer to. */

#ifndef DOCTOR_STATE_POSITIONS_H
#define DOCTOR_STATE_POSITIONS_H

#include "analysis/doctor/state/rank_state.h"

void positions_derive(struct job_state *state);

static inline const struct mpi_state *mpi_of(const struct job_state *state)
{
	return &state->evidence->model->mpi;
}

/* Returns NULL for a wildcard, and for a rank whose calls the trace lacks. */
static inline const struct rank_state *world_rank(const struct job_state *state, int64_t rank)
{
	return rank_of(state, rank <= INT32_MAX ?
				      mpi_process_with_rank(mpi_of(state), (int32_t)rank) :
				      NULL);
}

/* Returns the members that the trace shows, in an array that the caller frees. */
const struct rank_state **comm_members(const struct job_state *state, uint64_t comm, size_t *count);

/* Returns the rank's latest collective on the communicator, returned or not, or NULL. */
const struct mpi_args *latest_collective(const struct rank_state *rank, uint64_t comm);

static inline bool is_collective_call(const struct mpi_call *call)
{
	return call->args.number && call->args.comm != EFA_TP_MPI_NO_COMM;
}

static inline bool is_in_finalize(const struct rank_state *rank)
{
	return rank->position.call && rank->position.call->site->kind == EFA_TP_MPI_FINALIZE;
}

#endif /* DOCTOR_STATE_POSITIONS_H */
