/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Gives each efa:mpi_call of a host to the sinks. */

#ifndef FABRIC_MPI_CALLS_H
#define FABRIC_MPI_CALLS_H

#include "model/bind/binder.h"

/* Its handler's state is a struct host_replay. */
extern const struct event_source mpi_call_source;

#endif /* FABRIC_MPI_CALLS_H */
