/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Handles sched_switch, the wake-ups, and the entries and exits of system calls. */

#include "config.h"

#include "analysis/system/schedule.h"

#include "analysis/system/cpus.h"
#include "analysis/system/interrupts.h"
#include "analysis/system/task_state.h"
#include "analysis/system/tasks.h"

/* Masks of sched_switch's `prev_state`. */
/* TASK_INTERRUPTIBLE and TASK_UNINTERRUPTIBLE. */
#define STATE_SLEEPS 0x03
/* EXIT_DEAD and EXIT_ZOMBIE. */
#define STATE_EXITED 0x30
/* The bits that mean a state other than TASK_RUNNING in every version of Linux. */
#define STATE_REPORTED 0xff
/* TASK_DEAD, before Linux 4.14. */
#define OLD_STATE_DEAD 0x40
/* TASK_PARKED, from Linux 3.9 and before 4.14. */
#define OLD_STATE_PARKED 0x200

/* The indexes of the fields in the rules below. */
enum {
	TID = CPU_ID + 1,
	NAME,
	PREV_STATE,
	NEXT_TID,
	NEXT_NAME,
	FIELD_COUNT,
};

/*
 * A preempted task has TASK_RUNNING, or one bit above all states. Which bit depends on the version.
 */
static bool is_runnable(uint64_t state, unsigned long version)
{
	return !(state & STATE_REPORTED) && (state != OLD_STATE_PARKED || version < 3009);
}

static bool is_dead(const struct task *task, uint64_t state, unsigned long version)
{
	return state & STATE_EXITED || (version < 4014 && state & OLD_STATE_DEAD) ||
	       (task->is_exiting && !(state & STATE_SLEEPS));
}

/* Returns the task in the field `tid`, and updates its name from the field `name`. */
static struct task *get_named_task(struct kernel_state *kernel, const struct event *event, int tid,
				   int name)
{
	struct task *task = task_get(kernel, field_pid(event, tid));

	if (task)
		task->thread->name = pass_text(&kernel->pass, event, name, task->thread->name);
	return task;
}

static void switch_out(struct kernel_state *kernel, const struct event *event,
		       const struct cpu *cpu, struct task *task, const struct task *next)
{
	uint64_t state = field_signed(event, PREV_STATE);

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

static void on_switch(void *state, const struct event *event)
{
	struct kernel_state *kernel = state;
	struct cpu *cpu = cpu_of_event(kernel, event);
	struct task *prev = get_named_task(kernel, event, TID, NAME);
	struct task *next = get_named_task(kernel, event, NEXT_TID, NEXT_NAME);

	if (!cpu->is_current_known && prev) {
		task_assume_running(kernel, cpu, prev);
	} else if (cpu->current != prev) {
		if (cpu->current)
			task_discard_state(kernel, cpu->current);
		if (prev)
			task_discard_state(kernel, prev);
	}
	if (prev && prev != next)
		switch_out(kernel, event, cpu, prev, next);
	/* Only a real-time kernel switches tasks within an interrupt. */
	while (cpu->interrupt_depth)
		cpu_end_interrupt(kernel, cpu);
	if (!next || next != cpu->current)
		cpu_set_current(kernel, cpu, next);
}

static void on_wakeup(void *state, const struct event *event)
{
	struct kernel_state *kernel = state;
	struct task *task;

	cpu_of_event(kernel, event);
	task = get_named_task(kernel, event, TID, NAME);
	if (task && task->state.activity >= THREAD_BLOCKED)
		task_set_off_cpu(kernel, task, THREAD_READY);
}

static void set_syscall(struct kernel_state *kernel, const struct event *event, const char *name)
{
	struct cpu *cpu = cpu_of_event(kernel, event);

	/* An interrupt makes no system calls. If one seems to be in progress, its exit was lost. */
	cpu->interrupt_depth = 0;
	if (cpu->current) {
		cpu->current->syscall = name;
		cpu_update_current(kernel, cpu);
	}
}

static void on_syscall(void *state, const struct event *event)
{
	struct kernel_state *kernel = state;

	set_syscall(kernel, event, kernel->pass.class->name_suffix);
}

static void on_syscall_exit(void *state, const struct event *event)
{
	set_syscall(state, event, NULL);
}

static const struct field_spec switch_fields[FIELD_COUNT] = {
	CPU_ID_FIELD,
	[TID] = REQUIRED("prev_tid"),
	[NAME] = OPTIONAL_TEXT("prev_comm"),
	[PREV_STATE] = REQUIRED("prev_state"),
	[NEXT_TID] = REQUIRED("next_tid"),
	[NEXT_NAME] = OPTIONAL_TEXT("next_comm"),
};

static const struct field_spec wakeup_fields[FIELD_COUNT] = {
	CPU_ID_FIELD,
	[TID] = REQUIRED("tid"),
	[NAME] = OPTIONAL_TEXT("comm"),
};

static const struct field_spec syscall_fields[] = { CPU_ID_FIELD };

static const struct event_rule rules[] = {
	{ "sched_switch", on_switch, .fields = FIELD_LIST(switch_fields) },
	{ "sched_waking sched_wakeup sched_wakeup_new", on_wakeup,
	  .fields = FIELD_LIST(wakeup_fields) },
	{ "syscall_entry_* compat_syscall_entry_* sys_* compat_sys_*", on_syscall,
	  .fields = FIELD_LIST(syscall_fields) },
	{ "syscall_exit_* compat_syscall_exit_* exit_syscall", on_syscall_exit,
	  .fields = FIELD_LIST(syscall_fields) },
	{ 0 },
};

const struct event_source schedule_source = { .rules = rules };
