/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The pass that fills struct mpi_state. */

#ifndef MPI_READ_H
#define MPI_READ_H

#include "model/clock/clocks.h"
#include "model/mpi/state.h"

/* Collective. The clocks must have been aligned. */
void mpi_state_read(struct mpi_state *mpi, const struct clocks *clocks);

#endif /* MPI_READ_H */
