/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */

#include "config.h"

#include "record/daemon/tables/mpi_table.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "base/memory.h"
#include "record/daemon/tables/shared_memory.h"

/* A process that calls exec may ask again. */
int mpi_table_create(struct mpi_table *table, pid_t pid)
{
	void *memory;
	int fd = shared_memory_create(sizeof(*table->shared), &memory);

	if (fd < 0)
		return -1;
	mpi_table_free(table);
	table->shared = memory;
	table->pid = pid;
	table->written = memory_zalloc(EFA_TP_MPI_SITE_ROWS, sizeof(*table->written));
	return fd;
}

void mpi_table_free(struct mpi_table *table)
{
	if (table->shared)
		munmap((void *)table->shared, sizeof(*table->shared));
	free(table->written);
	*table = (struct mpi_table){ 0 };
}

unsigned int mpi_table_last_site(const struct mpi_table *table)
{
	unsigned int used = table->shared ? table->shared->sites_used : 0;

	return MIN(used, EFA_TP_MPI_SITE_ROWS - 1);
}

static uint32_t thread_rows(const struct mpi_table *table)
{
	uint32_t used = table->shared ? table->shared->threads_used : 0;

	return MIN(used, EFA_TP_MPI_THREADS);
}

uint64_t mpi_table_progress(const struct mpi_table *table)
{
	uint64_t finished = 0;

	for (uint32_t i = 0; i < thread_rows(table); i++)
		finished += table->shared->threads[i].finished;
	return finished;
}

bool mpi_table_is_inside(const struct mpi_table *table)
{
	for (uint32_t i = 0; i < thread_rows(table); i++)
		if (table->shared->threads[i].role == EFA_TP_MPI_ROLE_INSIDE)
			return true;
	return false;
}
