/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */

#include "mpi/requests.h"

static struct efa_tp_mpi_request *row_of(efa_tp_word handle)
{
	return &efa_tp_mpi.table->requests[efa_tp_mpi_request_index(handle)];
}

static struct efa_tp_mpi_request *find(efa_tp_word handle)
{
	struct efa_tp_mpi_request *row = row_of(handle);

	return atomic_load_explicit(&row->handle, memory_order_acquire) == handle ? row : NULL;
}

void efa_tp_mpi_request_add(efa_tp_word handle, const struct efa_tp_mpi_call *call,
			    struct efa_tp_mpi_comm *comm)
{
	struct efa_tp_mpi_request *row = row_of(handle);

	if (!efa_tp_mpi_request_may_be_pending(handle))
		return;
	efa_tp_store(&row->handle, 0);
	EFA_TP_IPC_FENCE(memory_order_release);
	row->comm = comm;
	row->kind = efa_tp_mpi.table->sites[call->site].kind;
	row->call = *call;
	atomic_store_explicit(&row->handle, handle, memory_order_release);
}

/* Keeps in `call` what `request` has in common with the earlier ones. NULL is an unknown request.
 */
EFA_TP_INLINE void merge(struct efa_tp_mpi_wait *wait, struct efa_tp_mpi_call *call,
			 const struct efa_tp_mpi_request *request, bool is_first)
{
	static const struct efa_tp_mpi_call unknown = { .peer = EFA_TP_MPI_NONE,
							.tag = EFA_TP_MPI_NONE };
	const struct efa_tp_mpi_call *made = request ? &request->call : &unknown;
	uint8_t kind = request ? request->kind : EFA_TP_MPI_OTHER;

	wait->has_wildcard |= made->peer == EFA_TP_MPI_ANY || made->tag == EFA_TP_MPI_ANY;
	wait->comm = is_first && request ? request->comm : NULL;
	call->number = is_first ? made->number : 0;
	call->comm = is_first || call->comm == made->comm ? made->comm : EFA_TP_MPI_NO_COMM;
	call->peer = is_first || call->peer == made->peer ? made->peer : EFA_TP_MPI_NONE;
	call->tag = is_first || call->tag == made->tag ? made->tag : EFA_TP_MPI_NONE;
	call->awaits = is_first || call->awaits == kind ? kind : EFA_TP_MPI_OTHER;
}

void efa_tp_mpi_wait_begin(struct efa_tp_mpi_wait *wait, struct efa_tp_mpi_call *call)
{
	uint32_t count = 0;

	wait->has_wildcard = false;
	wait->comm = NULL;
	for (int i = 0; i < wait->length; i++) {
		efa_tp_word handle = efa_tp_mpi_handle_at(wait->array, i);

		if (!efa_tp_mpi_request_may_be_pending(handle))
			continue;
		if (count < EFA_TP_MPI_AWAITED) {
			wait->handles[count] = handle;
			wait->indices[count] = i;
			merge(wait, call, find(handle), !count);
		}
		count++;
	}
	if (count > EFA_TP_MPI_AWAITED)
		merge(wait, call, NULL, false);
	call->requests = count;
}

uint64_t efa_tp_mpi_wait_bytes(const struct efa_tp_mpi_wait *wait)
{
	uint64_t sum = 0;

	for (int i = 0; i < wait->length; i++) {
		efa_tp_word handle = efa_tp_mpi_handle_at(wait->array, i);
		const struct efa_tp_mpi_request *request = handle ? find(handle) : NULL;

		if (!request || request->call.bytes == EFA_TP_MPI_UNKNOWN)
			return EFA_TP_MPI_UNKNOWN;
		sum += request->call.bytes;
	}
	return sum;
}

bool efa_tp_mpi_wait_end(struct efa_tp_mpi_wait *wait, struct efa_tp_mpi_call *call, bool is_any)
{
	uint32_t freed = 0;

	for (uint32_t i = 0; i < call->requests && i < EFA_TP_MPI_AWAITED; i++) {
		struct efa_tp_mpi_request *request;

		if (efa_tp_mpi_handle_at(wait->array, wait->indices[i]) == wait->handles[i])
			continue;
		request = find(wait->handles[i]);
		/* Another thread may have got the same handle already. */
		if (request && request->call.begin > call->begin)
			request = NULL;
		if (is_any)
			merge(wait, call, request, !freed);
		if (request)
			efa_tp_store(&request->handle, 0);
		freed++;
	}
	return call->requests == 1 || (is_any && freed == 1);
}
