/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What /proc says about a thread. Reading it does not disturb the thread. */

#ifndef RECORD_DAEMON_STACKS_THREAD_STATUS_H
#define RECORD_DAEMON_STACKS_THREAD_STATUS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Both IDs are as the recorder sees them. */
struct thread_id {
	pid_t pid, tid;
};

struct thread_status {
	char name[64];
	/* The letter that `ps` shows. */
	char state;
	/* The thread's ID as its own process sees it. */
	pid_t inner_tid;
	/* How often it has left a CPU in order to wait, and how often it was preempted or yielded.
	 */
	uint64_t waits, preemptions;
	/* Its CPU time, and the part of that outside the kernel, in clock ticks. */
	uint64_t ticks, user_ticks;
};

/* Returns false if the thread has ended. */
bool thread_status_read(struct thread_id id, struct thread_status *status);

/* Where a thread that is not running entered the kernel. */
struct blocked_call {
	/* The system call, or -1 if it is in none. */
	long number;
	uint64_t arguments[6], sp, pc;
};

/*
 * Returns 0, or EAGAIN if the thread is running, or another error number. It needs the same
 * permission as ptrace.
 */
int thread_blocked_call(struct thread_id id, struct blocked_call *call);

/* Reads a file of the thread's directory into a string, which is empty on an error. Returns errno.
 */
int thread_file_read(struct thread_id id, const char *name, char *text, size_t size);

#endif /* RECORD_DAEMON_STACKS_THREAD_STATUS_H */
