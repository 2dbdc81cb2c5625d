/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */

#include "mpi/bytes.h"

EFA_TP_INLINE uint64_t bytes_of(int64_t count, efa_tp_word datatype)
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

static uint64_t add(uint64_t a, uint64_t b)
{
	return a == EFA_TP_MPI_UNKNOWN || b == EFA_TP_MPI_UNKNOWN ? EFA_TP_MPI_UNKNOWN : a + b;
}

static int64_t count_of(const struct efa_tp_mpi_binding *binding, efa_tp_word count)
{
	return binding->has_large_counts ? (int64_t)count : (int)count;
}

/* Returns -1 for a null array. */
static int64_t count_at(const struct efa_tp_mpi_binding *binding, efa_tp_word counts, int index)
{
	if (!counts)
		return -1;
	return binding->has_large_counts ? ((const int64_t *)counts)[index] :
					   ((const int *)counts)[index];
}

static uint64_t sum_over_members(const struct efa_tp_mpi_binding *binding, efa_tp_word counts,
				 efa_tp_word types, int size)
{
	uint64_t sum = 0;

	if (!counts || !types)
		return EFA_TP_MPI_UNKNOWN;
	if (binding->function->bytes == EFA_TP_BYTES_SUM) {
		for (int i = 0; i < size; i++)
			sum += count_at(binding, counts, i);
		return bytes_of(sum, types);
	}
	for (int i = 0; i < size; i++)
		sum = add(sum,
			  bytes_of(count_at(binding, counts, i), efa_tp_mpi_handle_at(types, i)));
	return sum;
}

static EFA_TP_NOINLINE uint64_t of_collective(const struct efa_tp_mpi_binding *binding,
					      const efa_tp_word *args,
					      const struct efa_tp_mpi_comm *comm)
{
	const struct efa_tp_mpi_positions *at = &binding->function->at;
	bool is_in_place = at->buffer && args[at->buffer] == efa_tp_mpi_abi.in_place;
	efa_tp_word type = args[is_in_place ? at->other_type : at->type];

	/* On an intercommunicator, other arguments are significant. */
	if (!comm)
		return EFA_TP_MPI_UNKNOWN;
	switch (binding->function->bytes) {
	case EFA_TP_BYTES_COUNT:
	case EFA_TP_BYTES_OWN:
		if (is_in_place && at->peer && (int)args[at->peer] != comm->rank)
			return EFA_TP_MPI_UNKNOWN;
		if (is_in_place && at->other_counts)
			return bytes_of(count_at(binding, args[at->other_counts], comm->rank),
					type);
		return bytes_of(count_of(binding, args[is_in_place ? at->other_count : at->count]),
				type);
	case EFA_TP_BYTES_EACH:
		return bytes_of((uint64_t)count_of(binding, args[at->count]) * comm->size, type);
	case EFA_TP_BYTES_SUM:
	case EFA_TP_BYTES_SUM_TYPES:
		return sum_over_members(binding, args[is_in_place ? at->other_counts : at->counts],
					type, comm->size);
	default:
		return EFA_TP_MPI_UNKNOWN;
	}
}

uint64_t efa_tp_mpi_bytes_of(const struct efa_tp_mpi_binding *binding, const efa_tp_word *args,
			     const struct efa_tp_mpi_call *call, const struct efa_tp_mpi_comm *comm)
{
	const struct efa_tp_mpi_positions *at = &binding->function->at;
	uint64_t bytes = 0;

	if (binding->function->kind == EFA_TP_MPI_COLLECTIVE)
		return of_collective(binding, args, comm);
	if (call->peer != EFA_TP_MPI_PROC_NULL)
		bytes = bytes_of(at->count ? count_of(binding, args[at->count]) : 1,
				 args[at->type]);
	if (at->dest && call->dest != EFA_TP_MPI_PROC_NULL)
		bytes = add(bytes, bytes_of(count_of(binding, args[at->other_count ?: at->count]),
					    args[at->other_type ?: at->type]));
	return bytes;
}
