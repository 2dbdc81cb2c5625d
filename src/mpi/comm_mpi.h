/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* MPI_COMM_WORLD as a struct comm. */

#ifndef MPI_COMM_MPI_H
#define MPI_COMM_MPI_H

#include "base/comm.h"

/* MPI must be initialised. Any MPI error aborts all ranks. */
const struct comm *mpi_comm_world(void);

#endif /* MPI_COMM_MPI_H */
