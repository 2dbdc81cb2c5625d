/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What each thread is doing, from switches, wake-ups and system calls. */

#include "config.h"

#include "analysis/system/schedule.h"

#include "analysis/system/cpus.h"
#include "analysis/system/interrupts.h"
#include "analysis/system/task_state.h"
#include "analysis/system/tasks.h"

/* Bits of `prev_state`. */
#define STATE_SLEEPS 0x03
#define STATE_EXITED 0x30
#define STATE_REPORTED 0xff
/* These two held until Linux 4.14, and the second from 3.9 on. */
#define OLD_STATE_DEAD 0x40
#define OLD_STATE_PARKED 0x200

/* The places of the fields in the rules. */
enum {
	TID = 1,
	NAME,
	PREV_STATE,
	NEXT_TID,
	NEXT_NAME
};

/* A thread that is preempted has a bit above all states, whose place depends on the version. */
static bool is_runnable(uint64_t state, unsigned long version)
{
	return !(state & STATE_REPORTED) && (state != OLD_STATE_PARKED || version < 3009);
}

static bool is_dead(const struct task *task, uint64_t state, unsigned long version)
{
	return state & STATE_EXITED || (version < 4014 && state & OLD_STATE_DEAD) ||
	       (task->is_exiting && !(state & STATE_SLEEPS));
}

static struct task *get_named_task(struct pass *pass, int tid, int name)
{
	struct task *task = task_get(kernel_of(pass), pass_id(pass, tid));

	if (task)
		task->thread->name = pass_text(pass, name, task->thread->name);
	return task;
}

static void switch_out(struct kernel_state *kernel, const struct cpu *cpu, struct task *task,
		       const struct task *next)
{
	uint64_t state = pass_number(&kernel->pass, PREV_STATE);

	if (is_runnable(state, cpu->linux_version)) {
		task_set_off_cpu(kernel, task, THREAD_PREEMPTED);
		task->state.preempted_by = next ? next->thread : NULL;
	} else if (is_dead(task, state, cpu->linux_version)) {
		task_retire(kernel, task);
	} else {
		task_set_off_cpu(kernel, task, THREAD_BLOCKED);
	}
	task->state.cpu = cpu->device;
}

static void on_switch(struct pass *pass)
{
	struct kernel_state *kernel = kernel_of(pass);
	struct cpu *cpu = cpu_of_event(kernel);
	struct task *prev = get_named_task(pass, TID, NAME);
	struct task *next = get_named_task(pass, NEXT_TID, NEXT_NAME);

	if (!cpu->is_current_known && prev) {
		task_assume_running(kernel, cpu, prev);
	} else if (cpu->current != prev) {
		if (cpu->current)
			task_discard_state(kernel, cpu->current);
		if (prev)
			task_discard_state(kernel, prev);
	}
	if (prev && prev != next)
		switch_out(kernel, cpu, prev, next);
	/* Only a real-time kernel switches within an interrupt. */
	while (cpu->interrupt_depth)
		cpu_end_interrupt(kernel, cpu);
	if (!next || next != cpu->current)
		cpu_set_current(kernel, cpu, next);
}

static void on_wakeup(struct pass *pass)
{
	struct task *task;

	cpu_of_event(kernel_of(pass));
	task = get_named_task(pass, TID, NAME);
	if (task && task->state.activity >= THREAD_BLOCKED)
		task_set_off_cpu(kernel_of(pass), task, THREAD_READY);
}

static void set_syscall(struct pass *pass, const char *name)
{
	struct cpu *cpu = cpu_of_event(kernel_of(pass));

	/* An interrupt makes no system calls, so the exit of one that is open has gone missing. */
	cpu->interrupt_depth = 0;
	if (cpu->current) {
		cpu->current->syscall = name;
		cpu_update_current(kernel_of(pass), cpu);
	}
}

static void on_syscall(struct pass *pass)
{
	set_syscall(pass, pass->binding->rest);
}

static void on_syscall_exit(struct pass *pass)
{
	set_syscall(pass, NULL);
}

/* clang-format off */
const struct rule schedule_rules[] = {
	KERNEL_RULE("sched_switch", on_switch, NEED("prev_tid"), MAYBE_TEXT("prev_comm"),
		    NEED("prev_state"), NEED("next_tid"), MAYBE_TEXT("next_comm")),
	KERNEL_RULE("sched_waking sched_wakeup sched_wakeup_new", on_wakeup, NEED("tid"),
		    MAYBE_TEXT("comm")),
	KERNEL_RULE("syscall_entry_* compat_syscall_entry_* sys_* compat_sys_*", on_syscall, ),
	KERNEL_RULE("syscall_exit_* compat_syscall_exit_* exit_syscall", on_syscall_exit, ),
	{ 0 },
};
/* clang-format on */
