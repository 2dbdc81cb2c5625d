/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Keeps the table of each host's tasks, from the state dump and the sched_process_* events. */

#ifndef SYSTEM_TASKS_H
#define SYSTEM_TASKS_H

#include "analysis/system/kernel_state.h"

extern const struct event_source task_source;

/*
 * Returns the live task with this tid on the event's host, and creates it if there is none. Returns
 * NULL if `tid` is negative, or 0, which is the idle task.
 */
struct task *task_get(struct kernel_state *kernel, int32_t tid);

/* Ends the task's current scheduling state, and frees its tid for another task. */
void task_retire(struct kernel_state *kernel, struct task *task);

/* Sets the parent of each live thread, where that is known by now. */
void tasks_set_parents(struct kernel_state *kernel);

#endif /* SYSTEM_TASKS_H */
