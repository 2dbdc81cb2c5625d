/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Emits efa:count_site and efa:record_call from a process's table of MPI calls. */

#ifndef RECORD_DAEMON_EVENTS_MPI_EVENTS_H
#define RECORD_DAEMON_EVENTS_MPI_EVENTS_H

#include "record/daemon/tables/mpi_table.h"

/* Implements `mpi_reading` of struct recorder_emitter. */
bool mpi_events_emit(struct mpi_table *table, uint64_t time, bool is_full);

#endif /* RECORD_DAEMON_EVENTS_MPI_EVENTS_H */
