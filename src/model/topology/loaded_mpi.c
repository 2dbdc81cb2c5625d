/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The event repeats, and has the rank only from the process's first MPI call on. */

#include "config.h"

#include "model/topology/loaded_mpi.h"

#include <stdlib.h>

#include "ipc/mpi_values.h"

#define MPICH_PREFIX "MPICH Version:"
#define VERSION_PART_MAX 99

enum {
	M_process,
	M_library,
	M_calls,
	M_rank,
	M_ranks
};

static const struct field_spec fields[] = {
	{ "process", 0 }, { "library", 0 }, { "calls", 0 }, { "rank", 0 }, { "ranks", 0 },
};

static uint16_t mpich_version(const char *text)
{
	unsigned long major, minor;
	char *end;

	if (strncmp(text, MPICH_PREFIX, strlen(MPICH_PREFIX)) != 0)
		return 0;
	major = strtoul(text + strlen(MPICH_PREFIX), &end, 10);
	if (*end != '.')
		return 0;
	minor = strtoul(end + 1, NULL, 10);
	return MAX(major, minor) <= VERSION_PART_MAX ? 100 * major + minor : 0;
}

static void on_mpi(void *state, const struct event *event)
{
	struct setup_pass *pass = state;
	struct loaded_mpi *mpi = &setup_process(pass, field(event, M_process))->mpi;
	int32_t rank = field(event, M_rank), size = field(event, M_ranks);

	mpi->is_known = true;
	/* A later release may know more libraries. */
	mpi->library = field(event, M_library) <= EFA_TP_MPI_LIBRARY_MPICH ?
			       field(event, M_library) :
			       EFA_TP_MPI_LIBRARY_UNKNOWN;
	mpi->calls = MIN(field(event, M_calls), EFA_TP_MPI_FAILED);
	mpi->mpich_version = mpich_version(setup_text(pass, event, "version"));
	if (rank >= 0 && rank < size) {
		mpi->rank = rank;
		mpi->size = size;
	}
}

static const struct event_rule rules[] = {
	{ "efa:setup_mpi", .handle = on_mpi },
	{ 0 },
};

const struct event_source loaded_mpi_source = { rules, { fields, COUNT_OF(fields) } };

void loaded_mpi_set_ranks(struct job *job)
{
	for_each(each, job->processes, job->process_count) {
		struct process *process = *each;

		/* Under a launcher that is not MPI's, such as torchrun, each process is rank 0
		 * of 1. */
		if (process->mpi.size > 1) {
			process->rank = process->mpi.rank;
			process->rank_count = process->mpi.size;
		}
	}
}
