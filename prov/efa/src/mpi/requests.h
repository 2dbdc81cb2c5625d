/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Remembers the call that made each request, so that a wait can say what it waits for. A request
 * that is not in the table is unknown, which is always safe.
 */

#ifndef EFA_TP_MPI_REQUESTS_H
#define EFA_TP_MPI_REQUESTS_H

#include "mpi/state.h"

/* The requests of a wait, a test or a start. */
struct efa_tp_mpi_wait {
	/* The application's array of handles, and its length. */
	efa_tp_word array;
	int length;
	/* One of them is a receive with a wildcard. */
	bool has_wildcard;
	/* The communicator of the one request that the call describes, or NULL. */
	struct efa_tp_mpi_comm *comm;
	/* The first requests that may be pending, and their indices in the array. */
	uint64_t handles[EFA_TP_MPI_AWAITED];
	int indices[EFA_TP_MPI_AWAITED];
};

void efa_tp_mpi_request_add(efa_tp_word handle, const struct efa_tp_mpi_call *call,
			    struct efa_tp_mpi_comm *comm);

/* Given `array` and `length`, fills in the rest of `wait`, and describes its requests in `call`. */
void efa_tp_mpi_wait_begin(struct efa_tp_mpi_wait *wait, struct efa_tp_mpi_call *call);

/* Returns the bytes of all the requests in the array. */
uint64_t efa_tp_mpi_wait_bytes(const struct efa_tp_mpi_wait *wait);

/*
 * Forgets the requests that MPI has freed. With `is_any`, `call` then describes only those. Returns
 * whether it describes exactly one request.
 */
bool efa_tp_mpi_wait_end(struct efa_tp_mpi_wait *wait, struct efa_tp_mpi_call *call, bool is_any);

#endif /* EFA_TP_MPI_REQUESTS_H */
