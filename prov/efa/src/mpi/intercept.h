/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Redirects the MPI imports of the program and of its libraries, also of those loaded later. */

#ifndef EFA_TP_MPI_INTERCEPT_H
#define EFA_TP_MPI_INTERCEPT_H

#include "mpi/thunks.h"

/* Call once, with the handlers for the C functions and for the Fortran bindings. */
void efa_tp_mpi_intercept_start(efa_tp_mpi_handler *for_c, efa_tp_mpi_handler *for_fortran);

/* Redirects the imports of the libraries that have been loaded since the last call. */
void efa_tp_mpi_intercept_update(void);

#endif /* EFA_TP_MPI_INTERCEPT_H */
