/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What the process knows of its MPI, whether calls are traced now, and efa:setup_mpi. */

#ifndef EFA_TP_MPI_STATE_H
#define EFA_TP_MPI_STATE_H

#include "ipc/mpi_table.h"
#include "mpi/library.h"

enum efa_tp_mpi_phase {
	/* Calls pass through: before the start, after MPI_Finalize(), and in a forked child. */
	EFA_TP_MPI_IDLE,
	/* Imports are redirected, but MPI_Init() may not have returned. */
	EFA_TP_MPI_STARTING,
	EFA_TP_MPI_ACTIVE,
};

struct efa_tp_mpi_state {
	/* An enum efa_tp_mpi_phase. Storing it publishes the members below. */
	atomic_int phase;
	/* MPI_THREAD_MULTIPLE is in effect. */
	bool has_concurrent_calls;
	/*
	 * Tracing began after MPI_Init(), at a point that may differ between ranks. So collectives
	 * have no numbers, and new communicators no identities.
	 */
	bool is_late;
	struct efa_tp_mpi_table *table;
	struct efa_tp_mpi_library_info library;
};

extern struct efa_tp_mpi_state efa_tp_mpi;

/* Each of these changes efa:setup_mpi, and emits it. They take the setup lock. */
void efa_tp_mpi_report_library(enum efa_tp_mpi_tracing calls);
void efa_tp_mpi_report_rank(int rank, int ranks);
/* Some calls will be missing from the trace. */
void efa_tp_mpi_report_failure(void);

#endif /* EFA_TP_MPI_STATE_H */
