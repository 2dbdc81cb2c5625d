/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Keeps the table of each host's tasks, from the state dump and the sched_process_* events. */

#ifndef SYSTEM_TASKS_H
#define SYSTEM_TASKS_H

#include "analysis/system/kernel_state.h"

extern const struct event_source task_source;

/* Returns the live task with this ID on the event's host, which may be new; or NULL for idle. */
struct task *task_get(struct kernel_state *kernel, int32_t tid);

/* Ends the task's state, and frees its ID for another task. */
void task_retire(struct kernel_state *kernel, struct task *task);

/* Sets the parent of each live thread, where that is known by now. */
void tasks_set_parents(struct kernel_state *kernel);

#endif /* SYSTEM_TASKS_H */
