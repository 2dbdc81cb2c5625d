/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The MPI calls of a traced process, in memory that it shares with the recorder. ipc/mpi_table.h
 * has the layout.
 */

#ifndef RECORD_DAEMON_TABLES_MPI_TABLE_H
#define RECORD_DAEMON_TABLES_MPI_TABLE_H

#include <sys/types.h>

#include "ipc/mpi_table.h"

struct mpi_table {
	/* NULL if the process's calls are not traced. */
	const struct efa_tp_mpi_table *shared;
	pid_t pid;
	/* When the process was found to have ended, in the trace's clock; or 0. */
	uint64_t ended_at;
	/* Each site's `count` in its latest efa:count_site. */
	uint64_t *written;
	/* The highest site whose efa:record_symbol has been emitted. */
	unsigned int named_sites;
};

/* Handles an EFA_TP_MPI_TABLE. Returns the table's descriptor, for the caller to close, or -1. */
int mpi_table_create(struct mpi_table *table, pid_t pid);

void mpi_table_free(struct mpi_table *table);

/* Returns the highest site, which is 0 if there is none. */
unsigned int mpi_table_last_site(const struct mpi_table *table);

/* Returns a number that grows with each call, except for tests and probes that find nothing. */
uint64_t mpi_table_progress(const struct mpi_table *table);

/* Whether a thread is inside a call. */
bool mpi_table_is_inside(const struct mpi_table *table);

#endif /* RECORD_DAEMON_TABLES_MPI_TABLE_H */
