/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The pending operations of a traced process, in memory that it shares with the recorder.
 * ipc/pending_table.h has the layout.
 */

#ifndef RECORD_DAEMON_TABLES_PENDING_TABLES_H
#define RECORD_DAEMON_TABLES_PENDING_TABLES_H

#include <stddef.h>
#include <sys/types.h>

#include "ipc/pending_table.h"

/* One table for each CQ of the process. */
struct pending_tables {
	struct efa_tp_pending **items;
	size_t count;
};

/* Copies of operations, from any number of processes. */
struct pending_list {
	struct pending_copy {
		pid_t pid;
		struct efa_tp_pending_op op;
	} * items;
	size_t count, capacity;
};

/*
 * Handles an EFA_TP_PENDING_TABLE. Returns the table's descriptor, for the caller to close, or -1.
 */
int pending_tables_add(struct pending_tables *tables);

/* Unmaps the tables whose CQ has closed, or `all` of them. */
void pending_tables_release(struct pending_tables *tables, bool all);

/* Whether an operation has completed since the last call of this function. */
bool pending_tables_saw_completion(const struct pending_tables *tables);

/* Whether the process has got -FI_EAGAIN since the last call of this function. */
bool pending_tables_saw_eagain(const struct pending_tables *tables);

/* Whether a CQ has been read since the last call of this function, or is being read now. */
bool pending_tables_saw_poll(const struct pending_tables *tables);

bool pending_tables_have_ops(const struct pending_tables *tables);

/* Appends every pending operation to `list`, labelled with `pid`. */
void pending_tables_copy(const struct pending_tables *tables, pid_t pid, struct pending_list *list);

#endif /* RECORD_DAEMON_TABLES_PENDING_TABLES_H */
