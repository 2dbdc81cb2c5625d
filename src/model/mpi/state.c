/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */

#include "config.h"

#include "model/mpi/state.h"

#include <stdlib.h>

/* Returns the index of the first site whose number is not less than `number`. */
static size_t site_index(const struct mpi_process *process, uint16_t number)
{
	size_t low = 0, high = process->site_count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (process->sites[middle]->number < number)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static struct mpi_site *site_of(const struct mpi_process *process, uint16_t number)
{
	size_t index = site_index(process, number);

	return index < process->site_count && process->sites[index]->number == number ?
		       process->sites[index] :
		       NULL;
}

const struct mpi_site *mpi_site_find(const struct mpi_state *mpi, const struct process *process,
				     uint16_t number)
{
	return mpi->processes ? site_of(&mpi->processes[process->number], number) : NULL;
}

bool mpi_has_all_calls(const struct mpi_state *mpi)
{
	const struct job *job = mpi->job;

	for_each(host, job->hosts, job->host_count)
		if (host->gap_count)
			return false;
	return mpi->has_call_events && !job->is_lossy && !job->is_snapshot;
}

void mpi_state_open(struct mpi_state *mpi, const struct job *job)
{
	*mpi = (struct mpi_state){ .job = job };
}

void mpi_state_close(struct mpi_state *mpi)
{
	for_each(process, mpi->processes, mpi->processes ? mpi->job->process_count + 1 : 0)
		free(process->calls);
	free(mpi->processes);
	hash_table_free(&mpi->comms, NULL);
	hash_table_free(&mpi->by_rank, NULL);
	names_free(&mpi->names);
	arena_free(&mpi->arena);
}

struct mpi_process *mpi_process_get(struct mpi_state *mpi, const struct process *process)
{
	if (!mpi->processes) {
		mpi->processes =
			memory_zalloc(mpi->job->process_count + 1, sizeof(*mpi->processes));
		for_each(each, mpi->processes, mpi->job->process_count + 1)
			each->read_at = NO_TIME;
	}
	return &mpi->processes[process->number];
}

struct mpi_comm *mpi_comm_get(struct mpi_state *mpi, uint64_t id)
{
	struct mpi_comm *comm = hash_table_get(&mpi->comms, id, 0);

	if (!comm) {
		comm = arena_new(&mpi->arena, struct mpi_comm);
		comm->id = id;
		hash_table_put(&mpi->comms, id, 0, comm);
	}
	return comm;
}

struct mpi_site *mpi_site_get(struct mpi_state *mpi, const struct mpi_site *site)
{
	struct mpi_process *process = mpi_process_get(mpi, site->process);
	struct mpi_site *kept = site_of(process, site->number);
	size_t index, name;

	if (kept)
		return kept;
	/* A process that is a world by itself has its launcher's rank, but is rank 0 to MPI. */
	if (!process->site_count && site->process->rank >= 0 &&
	    hash_table_put(&mpi->by_rank, site->process->mpi.size == 1 ? 0 : site->process->rank, 0,
			   (void *)site->process))
		mpi->has_repeated_ranks = true;
	kept = arena_new(&mpi->arena, struct mpi_site);
	*kept = *site;
	name = names_add(&mpi->names, site->name);
	kept->name = mpi->names.each[name];
	index = site_index(process, site->number);
	*arena_push(&mpi->arena, process->sites, process->site_count) = kept;
	memmove(&process->sites[index + 1], &process->sites[index],
		(process->site_count - 1 - index) * sizeof(void *));
	process->sites[index] = kept;
	mpi->site_count++;
	return kept;
}

void mpi_comm_set_creator(struct mpi_comm *comm, const struct process *creator, uint16_t site)
{
	if (comm->creator && process_compare(comm->creator, creator) <= 0)
		return;
	comm->creator = creator;
	comm->site = site;
}
