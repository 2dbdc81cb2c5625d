/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* MPI calls, and the places in the program that make them. Times are on the aligned clock. */

#ifndef MPI_CALL_H
#define MPI_CALL_H

#include "ipc/mpi_values.h"
#include "model/topology/job.h"

/* The time and the arguments of one call. efa_tp_def.h describes the fields of these names. */
struct mpi_args {
	/* The end is NO_TIME for a call that has not returned. */
	struct span span;
	/* The identity of the communicator or window, and which of its collectives this is, or 0.
	 */
	uint64_t comm, number;
	/* Ranks in MPI_COMM_WORLD, and tags. Each may be EFA_TP_MPI_NONE, _ANY or _PROC_NULL. */
	int32_t peer, tag, dest, send_tag;
};

/* One MPI function, as one process calls it from one return address. */
struct mpi_site {
	const struct process *process;
	/* Such as "MPI_Allreduce". The sites in struct mpi_state share one copy of each name. */
	const char *name;
	/* The return address, or 0 if the site stands for several. */
	uint64_t address;
	/* The field `site` of the process's events. */
	uint16_t number;
	/* An enum efa_tp_mpi_kind. */
	uint8_t kind;
	bool is_blocking;

	/* The trace has its totals. Otherwise the members below are 0. */
	bool has_totals;
	/* Of the calls that have returned. `bytes` may be NO_SIZE. */
	uint64_t count, bytes, sum_ns;
	/* The latest of those calls, if `count` is not 0. */
	struct mpi_args latest;
};

/* One call, or one loop of tests or probes. */
struct mpi_call {
	/* Never NULL. In a sink's callback, it may be valid only for as long as the call. */
	const struct mpi_site *site;
	struct mpi_args args;
	/* NO_SIZE if it is not known. */
	uint64_t bytes;
	/* For a loop: the number of its calls, and the time inside them. Otherwise both are 0. */
	uint64_t polls;
	int64_t busy_ns;
	int32_t tid;
	/* For a wait or a test: the number of its requests, and the kind of call that made them. */
	uint32_t requests;
	uint8_t awaits;
	/* An enum efa_tp_mpi_role. It has a meaning only in mpi_process.calls. */
	uint8_t role;
};

#endif /* MPI_CALL_H */
