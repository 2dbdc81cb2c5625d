/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Each change ends the current state of a task, emits it, and begins the next. */

#include "config.h"

#include "analysis/system/task_state.h"

#include <sys/param.h>

static void emit_state(struct kernel_state *kernel, struct thread_state state)
{
	const struct pass *pass = &kernel->pass;

	state.begin = pass_align(pass, state.thread->trace_class, state.begin);
	state.end = pass_align(pass, state.thread->trace_class, state.end);
	if (pass_in_range(pass, state.begin, state.end))
		kernel->sink->state(kernel->arg, &state);
}

/* Emits the task's state. It ends now, or earlier if events may have been lost since it began. */
static void end_state(struct kernel_state *kernel, struct task *task)
{
	struct thread_state *state = &task->state;
	struct pass *pass = &kernel->pass;

	if (state->activity == THREAD_UNKNOWN)
		return;
	state->end = pass_complete_until(pass, task->gaps, state->begin);
	task->known_until = state->end;
	if (state->end < pass->now)
		task->syscall = NULL;
	if (kernel->sink->state && state->end > state->begin)
		emit_state(kernel, *state);
}

static void change_state(struct kernel_state *kernel, struct task *task,
			 enum thread_activity activity)
{
	end_state(kernel, task);
	task->state = (struct thread_state){ .thread = task->thread,
					     .activity = activity,
					     .begin = kernel->pass.now,
					     .cpu = task->cpu ? task->cpu->device : NULL,
					     .syscall = task->syscall };
	task->gaps = kernel->pass.gaps;
}

void task_set_off_cpu(struct kernel_state *kernel, struct task *task, enum thread_activity activity)
{
	if (task->cpu) {
		task->cpu->current = NULL;
		task->cpu->is_current_known = false;
		task->cpu->known_until = task->cpu->last_event;
		task->cpu = NULL;
	}
	change_state(kernel, task, activity);
}

void task_discard_state(struct kernel_state *kernel, struct task *task)
{
	task->state.activity = THREAD_UNKNOWN;
	task->syscall = NULL;
	task_set_off_cpu(kernel, task, THREAD_UNKNOWN);
}

static enum thread_activity activity_on(const struct cpu *cpu)
{
	return cpu->interrupt_depth  ? THREAD_INTERRUPTED :
	       cpu->current->syscall ? THREAD_SYSCALL :
				       THREAD_RUNNING;
}

void cpu_set_current(struct kernel_state *kernel, struct cpu *cpu, struct task *task)
{
	/*
	 * The task is still on another CPU. If that CPU's stream has a gap, the state ends at the
	 * gap. Otherwise nothing shows when the task left.
	 */
	if (task && task->cpu &&
	    gaps_complete_until(task->gaps, task->state.begin, kernel->pass.now) ==
		    kernel->pass.now)
		task_discard_state(kernel, task);
	if (task)
		task_set_off_cpu(kernel, task, THREAD_UNKNOWN);
	cpu->current = task;
	cpu->is_current_known = true;
	cpu->known_until = kernel->pass.now;
	if (task) {
		task->cpu = cpu;
		change_state(kernel, task, activity_on(cpu));
	}
}

void cpu_update_current(struct kernel_state *kernel, struct cpu *cpu)
{
	struct task *task = cpu->current;

	if (task &&
	    (task->state.activity != activity_on(cpu) || task->state.syscall != task->syscall))
		change_state(kernel, task, activity_on(cpu));
}

void task_assume_running(struct kernel_state *kernel, struct cpu *cpu, struct task *task)
{
	struct pass *pass = &kernel->pass;
	int64_t since = gaps_complete_since(pass->gaps, pass->spans[cpu->host].begin, pass->now);

	if (task->state.activity != THREAD_UNKNOWN && task->state.begin < since &&
	    pass_complete_until(pass, task->gaps, task->state.begin) < pass->now)
		task_set_off_cpu(kernel, task, THREAD_UNKNOWN);
	task_discard_state(kernel, task);
	task->state = (struct thread_state){ .thread = task->thread,
					     .activity = THREAD_RUNNING,
					     .begin = MAX(MAX(since, cpu->known_until),
							  task->known_until),
					     .cpu = cpu->device };
}
