/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The handlers of the bindings in thunks.h, each of which traces one MPI call. */

#ifndef EFA_TP_MPI_TRACE_H
#define EFA_TP_MPI_TRACE_H

#include "mpi/thunks.h"

efa_tp_mpi_handler *efa_tp_mpi_handler_for(const struct efa_tp_mpi_function *function,
					   bool is_fortran);

#endif /* EFA_TP_MPI_TRACE_H */
