/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The pending operations of one process, in memory that it shares with us. */

#ifndef RECORD_DAEMON_TABLES_PENDING_TABLES_H
#define RECORD_DAEMON_TABLES_PENDING_TABLES_H

#include <stddef.h>
#include <sys/types.h>

#include "ipc/pending_table.h"

/* One for each completion queue. */
struct tables {
	struct efa_tp_pending **each;
	size_t count;
};

/* Copies of operations, from any number of processes. */
struct pending_list {
	struct pending_copy {
		pid_t pid;
		struct efa_tp_pending_op op;
	} * each;
	size_t count, room;
};

/* Maps `size` zeros. Returns their descriptor, for the caller to close, or -1. */
int tables_share(size_t size, void **memory);

/* Returns the descriptor of a new table, for the caller to close, or -1. */
int tables_add(struct tables *tables);

/* Lets go of those whose queue has closed, or of `all`. */
void tables_release(struct tables *tables, bool all);

/* Whether an operation has finished since the last call. */
bool tables_moved(const struct tables *tables);

/* Whether a call has got -FI_EAGAIN since the last time that this was asked. */
bool tables_spun(const struct tables *tables);

/* Whether a queue has been read since then, or is being read. */
bool tables_polled(const struct tables *tables);

bool tables_any_pending(const struct tables *tables);
void tables_copy_pending(const struct tables *tables, pid_t pid, struct pending_list *list);

#endif /* RECORD_DAEMON_TABLES_PENDING_TABLES_H */
