/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The tables of function calls and of a kernel trace. */

#ifndef TABLES_SYSTEM_H
#define TABLES_SYSTEM_H

#include "output/format/table.h"

/* Their rows are struct call, thread_state, interrupt, memory_change and disk_request. */
extern const struct table calls_table, thread_states_table, interrupts_table, kernel_memory_table,
	disk_io_table;

#endif /* TABLES_SYSTEM_H */
