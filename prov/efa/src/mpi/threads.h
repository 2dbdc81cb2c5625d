/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The state of each thread that calls MPI, and its row in the shared table. */

#ifndef EFA_TP_MPI_THREADS_H
#define EFA_TP_MPI_THREADS_H

#include "core/call.h"
#include "mpi/state.h"

struct efa_tp_mpi_thread {
	/* The stack frame of the traced call that the thread is in, or 0. */
	uintptr_t frame;
	/* The return address of the Fortran binding that the thread is in, or 0. */
	uintptr_t fortran_caller;
	/* In the shared table, or `own_row` if that is full. */
	struct efa_tp_mpi_thread_row *row;
	struct efa_tp_mpi_thread_row own_row;
};

/* Call once. Returns false on failure. */
bool efa_tp_mpi_threads_init(void);

/* The slow path of efa_tp_mpi_thread(). */
struct efa_tp_mpi_thread *efa_tp_mpi_thread_add(void);

/* Returns the current thread's state, or NULL for lack of memory. */
EFA_TP_INLINE struct efa_tp_mpi_thread *efa_tp_mpi_thread(void)
{
	return efa_tp_call.mpi_thread ?: efa_tp_mpi_thread_add();
}

/* These two enclose each change of a row, so that the recorder can tell a torn copy. */
EFA_TP_INLINE void efa_tp_mpi_row_open(struct efa_tp_mpi_thread_row *row)
{
	efa_tp_store(&row->version, efa_tp_load(&row->version) + 1);
	EFA_TP_IPC_FENCE(memory_order_release);
}

EFA_TP_INLINE void efa_tp_mpi_row_close(struct efa_tp_mpi_thread_row *row)
{
	atomic_store_explicit(&row->version, efa_tp_load(&row->version) + 1, memory_order_release);
}

#endif /* EFA_TP_MPI_THREADS_H */
