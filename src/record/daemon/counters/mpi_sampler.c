/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */

#include "config.h"

#include "record/daemon/counters/mpi_sampler.h"

static void write_reading(struct mpi_sampler *sampler, struct mpi_table *table, bool is_full)
{
	const struct recorder_emitter *emitter = sampler->processes->recording->emitter;

	if (table->shared && clock_now() >= sampler->blocked_until &&
	    !emitter->mpi_reading(table, table->ended_at ?: emitter->trace_clock(), is_full))
		sampler->blocked_until = clock_now() + EMITTER_BLOCKED_BACKOFF;
}

static void name_sites(struct job_process *process)
{
	struct mpi_table *table = &process->mpi;

	while (table->named_sites < mpi_table_last_site(table))
		process_code_emit_symbol(process->code,
					 table->shared->sites[++table->named_sites].address);
}

void mpi_sampler_tick(struct mpi_sampler *sampler, bool is_due)
{
	for (struct job_process *process = sampler->processes->first; process;
	     process = process->next) {
		name_sites(process);
		if (is_due)
			write_reading(sampler, &process->mpi, false);
	}
}

void mpi_sampler_write(struct mpi_sampler *sampler, struct job_process *process)
{
	name_sites(process);
	write_reading(sampler, &process->mpi, true);
}

static void retire(struct mpi_sampler *sampler, struct mpi_table *table)
{
	if (sampler->processes->recording->config.settings.flight) {
		struct mpi_table *slot =
			&sampler->retired[sampler->retired_count++ % MPI_RETIRED_MAX];

		mpi_table_free(slot);
		*slot = *table;
		*table = (struct mpi_table){ 0 };
	}
	mpi_table_free(table);
}

void mpi_sampler_write_final(struct mpi_sampler *sampler, bool all)
{
	for (struct job_process *process = sampler->processes->first; process;
	     process = process->next) {
		bool has_terminated = process->state == PROCESS_TERMINATED;

		if (!process->mpi.shared || !(has_terminated || all))
			continue;
		if (has_terminated)
			process->mpi.ended_at =
				sampler->processes->recording->emitter->trace_clock();
		mpi_sampler_write(sampler, process);
		retire(sampler, &process->mpi);
	}
}

void mpi_sampler_write_for_snapshot(struct mpi_sampler *sampler)
{
	for (size_t i = 0; i < sampler->retired_count && i < MPI_RETIRED_MAX; i++)
		write_reading(sampler, &sampler->retired[i], true);
	for (struct job_process *process = sampler->processes->first; process;
	     process = process->next)
		mpi_sampler_write(sampler, process);
}
