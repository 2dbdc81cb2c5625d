/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */

#include "config.h"

#include "model/mpi/reduce.h"

#include "model/topology/pack.h"

static void pack_sites(struct packer *packer, struct mpi_state *mpi, const struct process *process,
		       const struct mpi_process *state)
{
	for (size_t i = 0, count = pack_number(packer, state->site_count); i < count; i++) {
		struct mpi_site site =
			is_unpacking(packer) ? (struct mpi_site){ 0 } : *state->sites[i];

		pack_value(packer, site);
		pack_string(packer, &site.name);
		site.process = process;
		if (is_unpacking(packer))
			mpi_site_get(mpi, &site);
	}
}

/* Only one rank has read each process. */
static void pack_mpi_process(struct packer *packer, struct mpi_state *mpi,
			     const struct process *process)
{
	struct mpi_process *state = mpi_process_get(mpi, process);

	pack_sites(packer, mpi, process, state);
	pack_value(packer, state->read_at);
	pack_value(packer, state->has_ended);
	pack_value(packer, state->has_final_totals);
	pack_value(packer, state->call_count);
	if (is_unpacking(packer) && state->call_count)
		state->calls = memory_zalloc(state->call_count, sizeof(*state->calls));
	for_each(call, state->calls, state->call_count) {
		uint16_t site = pack_number(packer, call->site ? call->site->number : 0);

		pack_value(packer, *call);
		call->site = mpi_site_find(mpi, process, site);
	}
}

static void pack_comm(struct packer *packer, void *item, void *arg)
{
	struct mpi_comm *other = item, *comm;
	struct mpi_state *mpi = arg;

	pack_process(packer, mpi->job, &other->creator);
	pack_array(packer, other->runs, other->run_count);
	if (!is_unpacking(packer))
		return;
	comm = mpi_comm_get(mpi, other->id);
	if (!comm->creator || other->listed > comm->listed) {
		comm->parent = other->parent;
		comm->size = other->size;
		comm->listed = other->listed;
		comm->is_window = other->is_window;
		comm->runs = NULL;
		comm->run_count = 0;
		for_each(run, other->runs, other->run_count)
			*arena_push(&mpi->arena, comm->runs, comm->run_count) = *run;
	}
	mpi_comm_set_creator(comm, other->creator, other->site);
}

static void pack_state(struct packer *packer, void *arg)
{
	struct mpi_state *mpi = arg;
	const struct job *job = mpi->job;
	struct comm_subtree subtree = comm_pack_subtree(packer, job->trace->comm);

	if (pack_number(packer, mpi->processes != NULL))
		for_each(process, job->processes, job->process_count)
			if (comm_subtree_has(subtree, (*process)->host->reader_rank))
				pack_mpi_process(packer, mpi, *process);
	pack_hash_table(packer, &mpi->comms, sizeof(struct mpi_comm), pack_comm, mpi);
}

void mpi_state_reduce(struct mpi_state *mpi)
{
	const struct comm *comm = mpi->job->trace->comm;
	uint64_t site_count = comm_sum(comm, mpi->site_count);

	comm_reduce(comm, NULL, pack_state, mpi);
	mpi->site_count = site_count;
	mpi->has_repeated_ranks = comm_any(comm, mpi->has_repeated_ranks);
}
