/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The RMA locks that the process holds, for the recorder. */

#ifndef EFA_TP_MPI_LOCKS_H
#define EFA_TP_MPI_LOCKS_H

#include "mpi/state.h"

/* `call` has taken or released the lock of its window and peer. A full table drops new locks. */
void efa_tp_mpi_lock_add(const struct efa_tp_mpi_call *call);
void efa_tp_mpi_lock_remove(const struct efa_tp_mpi_call *call);

#endif /* EFA_TP_MPI_LOCKS_H */
