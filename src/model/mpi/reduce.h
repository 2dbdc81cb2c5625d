/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Brings the MPI state of all hosts to the root of efa-trace-mpi. */

#ifndef MPI_REDUCE_H
#define MPI_REDUCE_H

#include "model/mpi/state.h"

/* Collective. All ranks learn `site_count` and `has_repeated_ranks`. */
void mpi_state_reduce(struct mpi_state *mpi);

#endif /* MPI_REDUCE_H */
