/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A table that is listed here is known to `query`, to `export` and to the manual. */

#include "config.h"

#include "output/tables/records.h"

#include "output/tables/fabric.h"
#include "output/tables/messages.h"
#include "output/tables/mpi.h"
#include "output/tables/stacks.h"
#include "output/tables/system.h"
#include "output/tables/waits.h"

const struct table *const record_tables[RECORD_KINDS] = {
	[RECORD_OPS] = &ops_table,
	[RECORD_PACKETS] = &packets_table,
	[RECORD_MESSAGES] = &messages_table,
	[RECORD_ENDPOINTS] = &endpoints_table,
	[RECORD_NICS] = &nics_table,
	[RECORD_REGIONS] = &regions_table,
	[RECORD_STACKS] = &stacks_table,
	[RECORD_TRANSFERS] = &transfers_table,
	[RECORD_WAITS] = &waits_table,
	[RECORD_MPI_SITES] = &mpi_sites_table,
	[RECORD_MPI_CALLS] = &mpi_calls_table,
	[RECORD_CALLS] = &calls_table,
	[RECORD_THREAD_STATES] = &thread_states_table,
	[RECORD_INTERRUPTS] = &interrupts_table,
	[RECORD_KERNEL_MEMORY] = &kernel_memory_table,
	[RECORD_DISK_IO] = &disk_io_table,
};
