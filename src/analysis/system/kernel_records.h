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
	/* On a CPU that serves an interrupt. */
	THREAD_INTERRUPTED,
	/* Taken off its CPU while it could run. */
	THREAD_PREEMPTED,
	/* Woken or new, and waiting for a CPU. */
	THREAD_READY,
	THREAD_BLOCKED,
	THREAD_ACTIVITIES,
};

static inline bool is_on_cpu(enum thread_activity activity)
{
	return activity <= THREAD_INTERRUPTED;
}

/* A CPU or a disk of one host. */
struct device {
	/* Its place among the run's CPUs, or among its disks. */
	uint32_t number;
	const struct ctf_trace_class *trace_class;
	/* The CPU's ID, or the disk's device number. */
	uint32_t id;
	/* Of a disk: "sda", or else "8,0". */
	const char *name;
};

/* The idle threads have none. Where a thread's state is not known, there is none either. */
struct thread_state {
	const struct thread *thread;
	enum thread_activity activity;
	int64_t begin, end;
	/* The one that it is on, or was taken off; or NULL. */
	const struct device *cpu;
	/* The thread that preempted it, or NULL. */
	const struct thread *preempted_by;
	/* The name of its system call, or NULL. */
	const char *syscall;
};

struct interrupt {
	const struct device *cpu;
	int64_t begin, end;
	bool is_soft;
	int32_t irq;
	/* Such as "eth0" or "NET_RX", or "". */
	const char *name;
};

struct memory_change {
	/* The one that allocated the memory, also when it is freed; NULL if that is not known. */
	const struct thread *thread;
	const struct ctf_trace_class *trace_class;
	int64_t time;
	/* Negative when it is freed. A release whose allocation the trace lacks is left out. */
	int64_t bytes;
};

struct disk_request {
	const struct device *disk;
	/* The one that asked for it, or NULL. */
	const struct thread *thread;
	/* Its issue, or CTF_NO_TIME if the trace lacks that; and its completion. */
	int64_t begin, end;
	uint64_t sector, bytes;
	bool is_write;
};

/* Each may be NULL. Texts last until kernel_free(). */
struct kernel_sink {
	void (*state)(void *arg, const struct thread_state *state);
	void (*interrupt)(void *arg, const struct interrupt *interrupt);
	void (*memory)(void *arg, const struct memory_change *change);
	void (*disk)(void *arg, const struct disk_request *request);
};

/* By number. Starts as all zeros. */
struct kernel {
	struct thread **threads;
	struct device **cpus, **disks;
	size_t thread_count, cpu_count, disk_count;
	struct arena arena;
};

#endif /* SYSTEM_KERNEL_RECORDS_H */
