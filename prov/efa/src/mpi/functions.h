/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The MPI functions that are traced, and what their arguments mean. */

#ifndef EFA_TP_MPI_FUNCTIONS_H
#define EFA_TP_MPI_FUNCTIONS_H

#include "core/base.h"

/* How a call's bytes follow from its arguments. The letters are those of functions.c. */
enum efa_tp_mpi_bytes_rule {
	EFA_TP_BYTES_NONE,
	/* n * t, or one t if there is no n. A call that sends and receives adds N * T. */
	EFA_TP_BYTES_COUNT,
	/* n * t; or in place, N * T or the rank's own element of V. */
	EFA_TP_BYTES_OWN,
	/* n * t for each member. */
	EFA_TP_BYTES_EACH,
	/* The sum of v times t; or in place, of V times T. */
	EFA_TP_BYTES_SUM,
	/* The same, where t and T are arrays. */
	EFA_TP_BYTES_SUM_TYPES,
	/* Those of the persistent requests that it starts. */
	EFA_TP_BYTES_REQUESTS,
	EFA_TP_BYTES_UNKNOWN,
};

/* What a function does beyond its kind. */
enum efa_tp_mpi_action {
	EFA_TP_ACTION_NONE,
	/* It is not traced, and only shows that MPI_Init() has returned. */
	EFA_TP_ACTION_QUERY,
	/* It makes a request that moves nothing until it is started. */
	EFA_TP_ACTION_PERSISTENT,
	/* It returns when any of its requests is complete. */
	EFA_TP_ACTION_WAIT_ANY,
	/* It creates a communicator or window with the members of its parent. */
	EFA_TP_ACTION_COPY,
	/* It creates a communicator from some of its parent's members. */
	EFA_TP_ACTION_SUBSET,
	/* The same, but only the new members call it. */
	EFA_TP_ACTION_GROUP,
	/* It creates a communicator from an intercommunicator. */
	EFA_TP_ACTION_MERGE,
	EFA_TP_ACTION_FREE,
	EFA_TP_ACTION_UNLOCK,
};

/* The position of each argument, from 1, or 0 if the function has none such. */
struct efa_tp_mpi_positions {
	uint8_t buffer, count, counts, type, other_count, other_counts, other_type;
	uint8_t peer, tag, dest, send_tag, lock_type, comm, freed, new_comm, new_window;
	uint8_t new_request, request_count, requests, status, flag;
};

struct efa_tp_mpi_function {
	/* Without MPI_. */
	const char *name;
	const char *signature;
	/* An enum efa_tp_mpi_kind, efa_tp_mpi_bytes_rule and efa_tp_mpi_action. */
	uint8_t kind, blocking, bytes, action;
	/* Derived from `signature`. */
	uint8_t arity;
	struct efa_tp_mpi_positions at;
};

enum efa_tp_mpi_variant {
	EFA_TP_VARIANT_C,
	/* The counts are MPI_Count, as in MPI_Send_c(). */
	EFA_TP_VARIANT_LARGE,
	/* It has one more argument, and calls one of the other variants. */
	EFA_TP_VARIANT_FORTRAN,
};

/*
 * Returns the function that a symbol such as MPI_Send, PMPI_Send_c or mpi_send_f08_ stands for, or
 * NULL. Only one thread may call this at a time.
 */
const struct efa_tp_mpi_function *efa_tp_mpi_function_of(const char *symbol,
							 enum efa_tp_mpi_variant *variant);

#endif /* EFA_TP_MPI_FUNCTIONS_H */
