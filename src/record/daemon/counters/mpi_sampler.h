/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Decides when the processes' MPI calls (tables/mpi_table.h) are written to the trace. A full
 * reading has the totals of every site, and where each thread is.
 */

#ifndef RECORD_DAEMON_COUNTERS_MPI_SAMPLER_H
#define RECORD_DAEMON_COUNTERS_MPI_SAMPLER_H

#include "record/daemon/recording/processes.h"

/* How many processes that have ended a snapshot repeats. Each keeps a memory mapping. */
#define MPI_RETIRED_MAX 1024

struct mpi_sampler {
	struct process_list *processes;
	/* After LTTng has blocked a write, nothing is written until this time, by clock_now(). */
	uint64_t blocked_until;
	/* With --flight: a ring of the tables of the latest processes that have ended. */
	struct mpi_table retired[MPI_RETIRED_MAX];
	size_t retired_count;
};

/* Writes the symbols of new sites. If a sample `is_due`, it also writes the totals that changed. */
void mpi_sampler_tick(struct mpi_sampler *sampler, bool is_due);

/* Writes a full reading of one process. */
void mpi_sampler_write(struct mpi_sampler *sampler, struct job_process *process);

/* Writes the last reading of the processes that have just terminated, or of `all` processes. */
void mpi_sampler_write_final(struct mpi_sampler *sampler, bool all);

/* Writes a full reading of every process, also of those that have ended. */
void mpi_sampler_write_for_snapshot(struct mpi_sampler *sampler);

#endif /* RECORD_DAEMON_COUNTERS_MPI_SAMPLER_H */
