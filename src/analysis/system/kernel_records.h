/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The records that the analysis of a kernel trace produces. kernel.h runs the analysis. */

#ifndef SYSTEM_KERNEL_RECORDS_H
#define SYSTEM_KERNEL_RECORDS_H

#include "analysis/system/thread.h"
#include "base/arena.h"

enum thread_activity {
	/* On a CPU, and not known to be in a system call. */
	THREAD_RUNNING,
	THREAD_SYSCALL,
	/* On a CPU that is serving an interrupt. */
	THREAD_INTERRUPTED,
	/* Switched out while it was still runnable. */
	THREAD_PREEMPTED,
	/* Woken or newly created, and waiting for a CPU. */
	THREAD_READY,
	/* Asleep or stopped. */
	THREAD_BLOCKED,
	THREAD_ACTIVITIES,
};

static inline bool is_on_cpu(enum thread_activity activity)
{
	return activity <= THREAD_INTERRUPTED;
}

/* A CPU or a disk of one host. */
struct device {
	/* Its index in kernel.cpus or kernel.disks. */
	uint32_t number;
	/* The trace class of its first event, which identifies its host. */
	const struct ctf_trace_class *trace_class;
	/* The CPU's `cpu_id`, or the disk's dev_t. */
	uint32_t id;
	/* For a disk: its name, such as "sda", or else "major,minor". For a CPU: "". */
	const char *name;
};

/* A time that a thread spent in one state. There is none for idle threads or an unknown state. */
struct thread_state {
	const struct thread *thread;
	enum thread_activity activity;
	int64_t begin, end;
	/* The CPU that the thread is on, or that it was switched out of; or NULL. */
	const struct device *cpu;
	/* For THREAD_PREEMPTED: the thread that took the CPU, or NULL. */
	const struct thread *preempted_by;
	/* The name of the system call that the thread is in, or NULL. */
	const char *syscall;
};

/* One run of an interrupt handler or a softirq. */
struct interrupt {
	const struct device *cpu;
	int64_t begin, end;
	bool is_soft;
	/* The IRQ's number, or the softirq's vector. */
	int32_t irq;
	/* Such as "eth0" or "NET_RX", or "". */
	const char *name;
};

/* An allocation or a release of kernel memory. A release needs its allocation in the trace. */
struct memory_change {
	/* The thread that allocated the memory, even for a release. NULL if it is not known. */
	const struct thread *thread;
	/* Identifies the host. */
	const struct ctf_trace_class *trace_class;
	int64_t time;
	/* Negative for a release. */
	int64_t bytes;
};

/* A completed request to a block device, or the part of one that has completed. */
struct disk_request {
	const struct device *disk;
	/* The thread that queued it, or NULL. */
	const struct thread *thread;
	/* When it was issued to the driver, or CTF_NO_TIME if the trace lacks that. */
	int64_t begin;
	/* When it completed. */
	int64_t end;
	/* Its first sector. */
	uint64_t sector;
	uint64_t bytes;
	bool is_write;
};

/* Any callback may be NULL. What a record points to is valid until kernel_free(). */
struct kernel_sink {
	void (*state)(void *arg, const struct thread_state *state);
	void (*interrupt)(void *arg, const struct interrupt *interrupt);
	void (*memory)(void *arg, const struct memory_change *change);
	void (*disk)(void *arg, const struct disk_request *request);
};

/* The threads and devices that records refer to, by `number`. Zero-initialise before use. */
struct kernel {
	struct thread **threads;
	struct device **cpus, **disks;
	size_t thread_count, cpu_count, disk_count;
	struct arena arena;
};

#endif /* SYSTEM_KERNEL_RECORDS_H */
