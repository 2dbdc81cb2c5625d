/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Compares an open send or receive with the calls of the other side. */

#ifndef DOCTOR_STATE_CALL_MESSAGES_H
#define DOCTOR_STATE_CALL_MESSAGES_H

#include "analysis/doctor/state/rank_state.h"

/* What MPI matches a send and a receive by. The ranks are in MPI_COMM_WORLD. */
struct envelope {
	uint64_t comm;
	int32_t source, dest, tag;
};

static inline bool site_sends(const struct mpi_site *site)
{
	return site->kind == EFA_TP_MPI_SEND || site->kind == EFA_TP_MPI_SSEND ||
	       site->kind == EFA_TP_MPI_SENDRECV;
}

static inline bool site_receives(const struct mpi_site *site)
{
	return site->kind == EFA_TP_MPI_RECV || site->kind == EFA_TP_MPI_PROBE ||
	       site->kind == EFA_TP_MPI_SENDRECV;
}

/* Of the call's send, or of its receive. */
struct envelope envelope_of(const struct mpi_site *site, const struct mpi_args *args, bool is_send);

/* Whether `peer` seems to have made the call that matches `part` of `rank`. */
bool has_done_its_part(const struct rank_state *peer, const struct rank_state *rank,
		       const struct mpi_call *part, bool is_send);

/*
 * Returns the site whose latest message was meant for the rank's receive, but has another tag or
 * communicator. Returns NULL if there is none.
 */
const struct mpi_site *find_missed_send(const struct job_state *state,
					const struct rank_state *rank, const struct mpi_call *recv);

/* The arguments of that send, which may still be open. */
const struct mpi_args *missed_send_args(const struct job_state *state, const struct mpi_site *site);

#endif /* DOCTOR_STATE_CALL_MESSAGES_H */
