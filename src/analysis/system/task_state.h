/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Moves tasks between states and CPUs, at the time of the current event. */

#ifndef SYSTEM_TASK_STATE_H
#define SYSTEM_TASK_STATE_H

#include "analysis/system/kernel_state.h"

/* Takes the task off its CPU, if it has one, and begins `activity`, which may be THREAD_UNKNOWN. */
void task_set_off_cpu(struct kernel_state *kernel, struct task *task,
		      enum thread_activity activity);

/* For a task whose state has proved wrong since an unknown time. That state is not emitted. */
void task_discard_state(struct kernel_state *kernel, struct task *task);

/*
 * For a task that leaves a CPU whose current task was not known. It is assumed to have run there
 * since the trace began, or since the last loss of events.
 */
void task_assume_running(struct kernel_state *kernel, struct cpu *cpu, struct task *task);

/* Makes `task` the CPU's current task. NULL is the idle task. */
void cpu_set_current(struct kernel_state *kernel, struct cpu *cpu, struct task *task);

/* Begins a new state for the CPU's current task, if a system call or an interrupt requires one. */
void cpu_update_current(struct kernel_state *kernel, struct cpu *cpu);

#endif /* SYSTEM_TASK_STATE_H */
