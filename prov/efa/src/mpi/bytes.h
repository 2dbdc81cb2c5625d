/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Works out the field `bytes` of a call from its counts and datatypes. */

#ifndef EFA_TP_MPI_BYTES_H
#define EFA_TP_MPI_BYTES_H

#include "mpi/comms.h"
#include "mpi/thunks.h"

/*
 * Call before the real function, while its datatypes are sure to exist. It reads only the arguments
 * that are significant on this rank. Returns EFA_TP_MPI_UNKNOWN if they do not tell.
 */
uint64_t efa_tp_mpi_bytes_of(const struct efa_tp_mpi_binding *binding, const efa_tp_word *args,
			     const struct efa_tp_mpi_call *call,
			     const struct efa_tp_mpi_comm *comm);

#endif /* EFA_TP_MPI_BYTES_H */
