/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What the parts of the kernel's analysis share: the state of each CPU and thread. */

#ifndef SYSTEM_MACHINE_H
#define SYSTEM_MACHINE_H

#include "analysis/system/kernel.h"
#include "analysis/system/pass.h"

#define THREAD_UNKNOWN ACTIVITIES
#define INTERRUPTS_NESTED_MAX 8

struct task {
	struct thread *thread;
	/* It has no end yet. */
	struct thread_state state;
	/* Of the stream whose event began that state. */
	const struct gaps *gaps;
	/* The end of its latest state that was known. */
	int64_t known_until;
	/* The one that it is on, or NULL. */
	struct cpu *cpu;
	const char *syscall;
	uint32_t host;
	/* The parent process's ID, until that is looked up; or -1. */
	int32_t ppid;
	/* Of the PID namespace that its `vtid` is from. */
	uint64_t level;
	bool is_exiting;
};

struct cpu {
	struct device *device;
	uint32_t host;
	/* Linux's, as major * 1000 + minor. */
	unsigned long version;
	/* NULL while it is idle, or unless `is_known`. */
	struct task *task;
	bool is_known;
	/* Unless it is, no earlier time may be given to the thread that turns out to be on it. */
	int64_t known_until;
	/* Of its latest event. */
	int64_t latest;
	const struct gaps *gaps;
	/* Those that it is serving, which have no end yet. */
	struct interrupt interrupts[INTERRUPTS_NESTED_MAX];
	size_t depth;
};

struct machine {
	struct pass pass;
	struct kernel *kernel;
	const struct kernel_sink *sink;
	void *arg;
	/* By host and ID. Those of tasks that have ended are gone. */
	struct hash_table cpus, living, disks;
	/* By the number of their threads. */
	struct task **tasks;
	size_t task_count;
	/* By host and address; by disk and sector. */
	struct hash_table allocations, requests;
};

/* Every rule's first field. */
/* clang-format off */
#define KERNEL_RULE(names_, handler, ...) \
	{ .names = names_, .handle = handler, .fields = { { "cpu_id", FIELD_CONTEXT }, __VA_ARGS__ } }
/* clang-format on */
#define CPU_FIELD 0

extern const struct rule task_rules[], schedule_rules[], interrupt_rules[], object_rules[],
	page_rules[], disk_rules[];

static inline struct machine *machine_of(struct pass *pass)
{
	return pass_owner(pass, struct machine);
}

/* Returns the event's CPU, having forgotten what a loss of events has put in doubt. */
struct cpu *machine_cpu(struct machine *machine);

/* Adds a device of the event's host to one of the kernel's lists. */
struct device *machine_add_device(struct machine *machine, struct device ***list, size_t *count,
				  uint32_t id);

/* Returns the living one of the event's host, which may be new; or NULL for the idle thread. */
struct task *task_of(struct machine *machine, int32_t tid);

/* Ends its state now, and leaves its ID to another. */
void task_retire(struct machine *machine, struct task *task);

/* Gives each thread its parent, as far as that is known by now. */
void tasks_link(struct machine *machine);

/* Ends its state now, and begins one that is off any CPU, or THREAD_UNKNOWN. */
void task_wait(struct machine *machine, struct task *task, enum thread_activity activity);

/* Makes it the CPU's thread. It may be NULL. */
void cpu_run(struct machine *machine, struct cpu *cpu, struct task *task);

/* Begins a new state for the CPU's thread, if a system call or an interrupt calls for one. */
void cpu_update(struct machine *machine, struct cpu *cpu);

/* Ends the innermost now. */
void cpu_end_interrupt(struct machine *machine, struct cpu *cpu);

/* Leaves the pages of a host alone if the trace has its objects, which lie in them. */
void memory_choose_rules(struct machine *machine);

#endif /* SYSTEM_MACHINE_H */
