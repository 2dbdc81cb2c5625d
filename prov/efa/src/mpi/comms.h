/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The communicators and windows whose creation was seen: their identities, members and latest
 * collectives. A handle of any other is never passed to MPI, since it may be invalid.
 */

#ifndef EFA_TP_MPI_COMMS_H
#define EFA_TP_MPI_COMMS_H

#include "core/map.h"
#include "core/statedump.h"
#include "mpi/functions.h"
#include "mpi/state.h"

/*
 * These are reused and never freed, since a request or another thread's call may outlive one. Once
 * a call has entered MPI, only `id` tells whether it still has the same communicator.
 */
struct efa_tp_mpi_comm {
	/* 0 once it has been freed. */
	_Atomic uint64_t id;
	int size, rank;
	/* Member i has the rank first + i * stride in MPI_COMM_WORLD, unless there is an array. */
	int first, stride, *members;
	struct efa_tp_mpi_comm_row *row;
	uint64_t time, parent;
	uint16_t site;
	bool is_window;
	struct efa_tp_statedump_entry statedump;
	struct efa_tp_mpi_comm *next_free;
};

/* From handles to struct efa_tp_mpi_comm. */
extern struct efa_tp_map efa_tp_mpi_comms;

/* Adds MPI_COMM_WORLD and MPI_COMM_SELF. */
void efa_tp_mpi_comms_init(int rank, int ranks);

/*
 * Adds the result of a successful `call`. `parent` is its communicator, or NULL if that is unknown.
 * If the new one cannot be identified, calls on it have none.
 */
void efa_tp_mpi_comm_add(efa_tp_word handle, const struct efa_tp_mpi_function *function,
			 const struct efa_tp_mpi_call *call, const struct efa_tp_mpi_comm *parent);

/* Call before MPI can reuse the handle. Returns the communicator to release, or NULL. */
struct efa_tp_mpi_comm *efa_tp_mpi_comm_detach(efa_tp_word handle);
void efa_tp_mpi_comm_release(struct efa_tp_mpi_comm *comm);

/* As efa_tp_mpi_peer_of(), for the communicator `id` that may have been freed since. */
int efa_tp_mpi_late_peer_of(const struct efa_tp_mpi_comm *comm, uint64_t id, int rank);

/* Returns NULL for an unknown handle. */
EFA_TP_INLINE struct efa_tp_mpi_comm *efa_tp_mpi_comm_of(efa_tp_word handle)
{
	return handle ? efa_tp_map_get(&efa_tp_mpi_comms, handle) : NULL;
}

/* Converts a rank in `comm`, which may be NULL, to the field `peer`. */
EFA_TP_INLINE int efa_tp_mpi_peer_of(const struct efa_tp_mpi_comm *comm, int rank)
{
	if (comm && rank >= 0 && rank < comm->size)
		return comm->members ? comm->members[rank] : comm->first + rank * comm->stride;
	if (rank == efa_tp_mpi_abi.any_source)
		return EFA_TP_MPI_ANY;
	return rank == efa_tp_mpi_abi.proc_null ? EFA_TP_MPI_PROC_NULL : EFA_TP_MPI_NONE;
}

#endif /* EFA_TP_MPI_COMMS_H */
