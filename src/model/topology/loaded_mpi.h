/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reads which MPI library each process has loaded, and takes its rank from that. */

#ifndef TOPOLOGY_LOADED_MPI_H
#define TOPOLOGY_LOADED_MPI_H

#include "model/topology/setup_pass.h"

/* Its handlers take a struct setup_pass. */
extern const struct event_source loaded_mpi_source;

/* Replaces the ranks that launchers gave, once all setup events have been read. */
void loaded_mpi_set_ranks(struct job *job);

#endif /* TOPOLOGY_LOADED_MPI_H */
