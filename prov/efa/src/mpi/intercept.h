/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Redirects the MPI imports of the program and of its libraries, also of those loaded later. */

#ifndef EFA_TP_MPI_INTERCEPT_H
#define EFA_TP_MPI_INTERCEPT_H

#include "mpi/thunks.h"

typedef efa_tp_mpi_handler *efa_tp_mpi_handler_chooser(const struct efa_tp_mpi_function *function,
						       bool is_fortran);

/* Call once. */
void efa_tp_mpi_intercept_start(efa_tp_mpi_handler_chooser *handler_for);

/* Redirects the imports of the libraries that have been loaded since the last call. */
void efa_tp_mpi_intercept_update(void);

#endif /* EFA_TP_MPI_INTERCEPT_H */
