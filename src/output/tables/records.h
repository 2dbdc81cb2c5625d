/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Lists the SQL tables that are derived from events. Each of their rows is called a record. */

#ifndef TABLES_RECORDS_H
#define TABLES_RECORDS_H

#include "output/format/table.h"

enum record_kind {
	/* From the model. */
	RECORD_OPS,
	RECORD_PACKETS,
	RECORD_MESSAGES,
	RECORD_ENDPOINTS,
	RECORD_NICS,
	RECORD_REGIONS,
	RECORD_STACKS,
	RECORD_TRANSFERS,
	RECORD_WAITS,
	RECORD_MPI_SITES,
	RECORD_MPI_CALLS,
	/* From function tracing. */
	RECORD_CALLS,
	/* From a kernel trace. */
	RECORD_THREAD_STATES,
	RECORD_INTERRUPTS,
	RECORD_KERNEL_MEMORY,
	RECORD_DISK_IO,
	RECORD_KINDS,
};

/* Each mask has a bit for the kinds that one pass over the trace gives. */
#define MODEL_RECORDS ((1U << RECORD_CALLS) - 1)
#define CALL_RECORDS (1U << RECORD_CALLS)
#define KERNEL_RECORDS ((1U << RECORD_KINDS) - (1U << RECORD_THREAD_STATES))

extern const struct table *const record_tables[RECORD_KINDS];

#endif /* TABLES_RECORDS_H */
