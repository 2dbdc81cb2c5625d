/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */

#include "mpi/state.h"

#include "core/process.h"
#include "core/setup_lock.h"
#include "core/statedump.h"
#include "core/tracer.h"

struct efa_tp_mpi_state efa_tp_mpi;

/* Under the setup lock. */
static struct efa_tp_statedump_entry statedump;
static struct efa_tp_mpi_info info;

static void emit(struct efa_tp_statedump_entry *entry)
{
	(void)entry;
	efa_tracepoint(setup_mpi, &info);
}

void efa_tp_mpi_report_library(enum efa_tp_mpi_tracing calls)
{
	const struct efa_tp_mpi_library_info *library = &efa_tp_mpi.library;
	uint32_t process = efa_tp_process_id();

	efa_tp_setup_lock();
	if (process != info.process || library->library != info.library) {
		info = (struct efa_tp_mpi_info){
			.time = efa_tp_now(),
			.process = process,
			.library = library->library,
			/* The search for a library may go on, and write to these. */
			.version = library->library ? library->version : "",
			.file = library->library ? library->file : "",
			.calls = calls,
			.rank = -1,
			.ranks = -1,
		};
		efa_tp_statedump_add_locked(&statedump, emit);
	}
	efa_tp_setup_unlock();
}

void efa_tp_mpi_report_rank(int rank, int ranks)
{
	efa_tp_setup_lock();
	info.rank = rank;
	info.ranks = ranks;
	emit(&statedump);
	efa_tp_setup_unlock();
}

void efa_tp_mpi_report_failure(void)
{
	efa_tp_setup_lock();
	if (info.calls != EFA_TP_MPI_FAILED) {
		info.calls = EFA_TP_MPI_FAILED;
		emit(&statedump);
	}
	efa_tp_setup_unlock();
}
