/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The state that the handlers of kernel events share: each host's CPUs and tasks. */

#ifndef SYSTEM_KERNEL_STATE_H
#define SYSTEM_KERNEL_STATE_H

#include "analysis/system/kernel_records.h"
#include "analysis/system/pass.h"

/* The activity of a task whose state is not known. No record has it. */
#define THREAD_UNKNOWN THREAD_ACTIVITIES

#define INTERRUPTS_NESTED_MAX 8

/* The analysis's working state for a thread, like Linux's struct task_struct. */
struct task {
	struct thread *thread;
	/* The current state. Its `end` is set when it is emitted. */
	struct thread_state state;
	/* The gaps of the stream whose event began the current state. */
	const struct gaps *gaps;
	/* The end of the latest state that was known. */
	int64_t known_until;
	/* The CPU that it is running on, or NULL. */
	struct cpu *cpu;
	/* The name of the system call that it is in, or NULL. */
	const char *syscall;
	/* An index into pass.hosts. */
	uint32_t host;
	/* The pid of the parent process, or -1. */
	int32_t ppid;
	/* The level of the PID namespace that `thread->vtid` is from. */
	uint64_t ns_level;
	/* Its sched_process_exit has come. */
	bool is_exiting;
};

struct cpu {
	struct device *device;
	/* An index into pass.hosts. */
	uint32_t host;
	/* As major * 1000 + minor. */
	unsigned long linux_version;
	/* The running task. NULL if the CPU is idle, or if `is_current_known` is false. */
	struct task *current;
	bool is_current_known;
	/* When `current` was last known. A task that is found here later began no earlier. */
	int64_t known_until;
	/* The time of its latest event. */
	int64_t last_event;
	/* The gaps of that event's stream. */
	const struct gaps *gaps;
	/* The interrupts that it is serving, from the outermost on. They have no `end` yet. */
	struct interrupt interrupts[INTERRUPTS_NESTED_MAX];
	size_t interrupt_depth;
};

struct kernel_state {
	struct pass pass;
	struct kernel *results;
	const struct kernel_sink *sink;
	/* For the sink's callbacks. */
	void *arg;
	/* Of struct cpu, by host and `cpu_id`. */
	struct hash_table cpus;
	/* All tasks, including those that have ended, by thread.number. */
	struct task **tasks;
	size_t task_count;
	/* The tasks that have not ended, by host and tid. */
	struct hash_table live_tasks;
	/* For memory.c: the allocations that have not been freed, by host and address. */
	struct hash_table allocations;
	/* For disks.c: of struct device, by host and dev_t. */
	struct hash_table disks;
	/* For disks.c: the requests that have not completed, by disk and first sector. */
	struct hash_table requests;
};

/*
 * The handlers of all kernel events get a struct kernel_state. Each rule's list of fields starts
 * with the CPU, so each file numbers its other fields from CPU_ID + 1.
 */
#define CPU_ID 0
#define CPU_ID_FIELD [CPU_ID] = { "cpu_id", FIELD_CONTEXT | FIELD_REQUIRED }

/* Creates a device on the current event's host, and appends it to a list in `kernel->results`. */
struct device *kernel_add_device(struct kernel_state *kernel, struct device ***list, size_t *count,
				 uint32_t id);

#endif /* SYSTEM_KERNEL_STATE_H */
