/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The pending operations of one process, in memory that it shares with us. */

#ifndef RECORD_DAEMON_TABLES_PENDING_TABLES_H
#define RECORD_DAEMON_TABLES_PENDING_TABLES_H

#include <stddef.h>
#include <sys/types.h>

#include "ipc/pending_table.h"

/* One for each completion queue. */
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

/* Returns the descriptor of a new table, for the caller to close, or -1. */
int pending_tables_add(struct pending_tables *tables);

/* Lets go of those whose queue has closed, or of `all`. */
void pending_tables_release(struct pending_tables *tables, bool all);

/* Whether an operation has finished since the last call. */
bool pending_tables_saw_completion(const struct pending_tables *tables);

/* Whether a call has got -FI_EAGAIN since the last time that this was asked. */
bool pending_tables_saw_eagain(const struct pending_tables *tables);

/* Whether a queue has been read since then, or is being read. */
bool pending_tables_saw_poll(const struct pending_tables *tables);

bool pending_tables_have_ops(const struct pending_tables *tables);
void pending_tables_copy(const struct pending_tables *tables, pid_t pid, struct pending_list *list);

#endif /* RECORD_DAEMON_TABLES_PENDING_TABLES_H */
