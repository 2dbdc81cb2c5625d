/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */

#include "mpi/bytes.h"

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
		return efa_tp_mpi_bytes(sum, types);
	}
	for (int i = 0; i < size; i++)
		sum = efa_tp_mpi_add_bytes(sum, efa_tp_mpi_bytes(count_at(binding, counts, i),
								 efa_tp_mpi_handle_at(types, i)));
	return sum;
}

uint64_t efa_tp_mpi_collective_bytes(const struct efa_tp_mpi_binding *binding,
				     const efa_tp_word *args, const struct efa_tp_mpi_comm *comm)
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
			return efa_tp_mpi_bytes(
				count_at(binding, args[at->other_counts], comm->rank), type);
		return efa_tp_mpi_bytes(
			efa_tp_mpi_count(binding, args[is_in_place ? at->other_count : at->count]),
			type);
	case EFA_TP_BYTES_EACH:
		return efa_tp_mpi_bytes(
			(uint64_t)efa_tp_mpi_count(binding, args[at->count]) * comm->size, type);
	case EFA_TP_BYTES_SUM:
	case EFA_TP_BYTES_SUM_TYPES:
		return sum_over_members(binding, args[is_in_place ? at->other_counts : at->counts],
					type, comm->size);
	default:
		return EFA_TP_MPI_UNKNOWN;
	}
}
