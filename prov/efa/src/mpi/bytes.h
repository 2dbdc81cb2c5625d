/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Works out the field `bytes` of a call, or EFA_TP_MPI_UNKNOWN, from the counts and datatypes that
 * are significant on this rank. Do so before the real function, while the datatypes surely exist.
 */

#ifndef EFA_TP_MPI_BYTES_H
#define EFA_TP_MPI_BYTES_H

#include "mpi/comms.h"
#include "mpi/thunks.h"

/* `comm` is NULL if it is unknown. */
uint64_t efa_tp_mpi_collective_bytes(const struct efa_tp_mpi_binding *binding,
				     const efa_tp_word *args, const struct efa_tp_mpi_comm *comm);

EFA_TP_INLINE uint64_t efa_tp_mpi_bytes(int64_t count, efa_tp_word datatype)
{
	long long size;

	if (!count)
		return 0;
	datatype &= efa_tp_mpi_abi.handle_mask;
	if (count < 0 || !efa_tp_mpi_is_datatype(datatype) ||
	    efa_tp_mpi_abi.type_size_x(datatype, &size) || size < 0)
		return EFA_TP_MPI_UNKNOWN;
	return (uint64_t)count * size;
}

EFA_TP_INLINE uint64_t efa_tp_mpi_add_bytes(uint64_t a, uint64_t b)
{
	return a == EFA_TP_MPI_UNKNOWN || b == EFA_TP_MPI_UNKNOWN ? EFA_TP_MPI_UNKNOWN : a + b;
}

EFA_TP_INLINE int64_t efa_tp_mpi_count(const struct efa_tp_mpi_binding *binding, efa_tp_word count)
{
	return binding->has_large_counts ? (int64_t)count : (int)count;
}

/* For any call that is no collective. `call` has its peers. */
EFA_TP_INLINE uint64_t efa_tp_mpi_transfer_bytes(const struct efa_tp_mpi_binding *binding,
						 const struct efa_tp_mpi_positions *at,
						 const efa_tp_word *args,
						 const struct efa_tp_mpi_call *call)
{
	uint64_t bytes = 0;

	if (call->peer != EFA_TP_MPI_PROC_NULL)
		bytes = efa_tp_mpi_bytes(at->count ? efa_tp_mpi_count(binding, args[at->count]) : 1,
					 args[at->type]);
	if (at->dest && call->dest != EFA_TP_MPI_PROC_NULL)
		bytes = efa_tp_mpi_add_bytes(
			bytes,
			efa_tp_mpi_bytes(
				efa_tp_mpi_count(binding, args[at->other_count ?: at->count]),
				args[at->other_type ?: at->type]));
	return bytes;
}

#endif /* EFA_TP_MPI_BYTES_H */
