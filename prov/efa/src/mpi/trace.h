/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Traces one MPI call. These are the handlers of the bindings in thunks.h. */

#ifndef EFA_TP_MPI_TRACE_H
#define EFA_TP_MPI_TRACE_H

#include "mpi/thunks.h"

efa_tp_word efa_tp_mpi_trace_c(const struct efa_tp_mpi_binding *binding, efa_tp_word *args,
			       uintptr_t caller);

/* Only notes the caller. The binding converts its arguments, and then calls the C function. */
efa_tp_word efa_tp_mpi_trace_fortran(const struct efa_tp_mpi_binding *binding, efa_tp_word *args,
				     uintptr_t caller);

#endif /* EFA_TP_MPI_TRACE_H */
