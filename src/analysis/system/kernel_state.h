/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What the parts of the kernel's analysis share: the state of each CPU and thread. */

#ifndef SYSTEM_KERNEL_STATE_H
#define SYSTEM_KERNEL_STATE_H

#include "analysis/system/kernel_records.h"
#include "analysis/system/pass.h"

#define THREAD_UNKNOWN THREAD_ACTIVITIES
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
	uint64_t ns_level;
	bool is_exiting;
};

struct cpu {
	struct device *device;
	uint32_t host;
	/* Linux's, as major * 1000 + minor. */
	unsigned long linux_version;
	/* NULL while it is idle, or unless `is_known`. */
	struct task *current;
	bool is_current_known;
	/* Unless it is, no earlier time may be given to the thread that turns out to be on it. */
	int64_t known_until;
	/* Of its latest event. */
	int64_t last_event;
	const struct gaps *gaps;
	/* Those that it is serving, which have no end yet. */
	struct interrupt interrupts[INTERRUPTS_NESTED_MAX];
	size_t interrupt_depth;
};

struct kernel_state {
	struct pass pass;
	struct kernel *results;
	const struct kernel_sink *sink;
	void *arg;
	/* By host and ID. Those of tasks that have ended are gone. */
	struct hash_table cpus, live_tasks, disks;
	/* By the number of their threads. */
	struct task **tasks;
	size_t task_count;
	/* By host and address; by disk and sector. */
	struct hash_table allocations, requests;
};

/*
 * The handlers of all kernel events get a struct kernel_state. Each rule's list of fields starts
 * with the CPU, so each file numbers its other fields from CPU_ID + 1.
 */
#define CPU_ID 0
#define CPU_ID_FIELD [CPU_ID] = { "cpu_id", FIELD_CONTEXT | FIELD_REQUIRED }

/* Adds a device of the event's host to one of the kernel's lists. */
struct device *kernel_add_device(struct kernel_state *kernel, struct device ***list, size_t *count,
				 uint32_t id);

#endif /* SYSTEM_KERNEL_STATE_H */
