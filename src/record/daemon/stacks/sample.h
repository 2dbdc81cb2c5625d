/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Copies a thread's registers and stack, without changing what any of its calls returns. */

#ifndef RECORD_DAEMON_STACKS_SAMPLE_H
#define RECORD_DAEMON_STACKS_SAMPLE_H

#include "record/daemon/recording/mappings.h"
#include "record/daemon/stacks/registers.h"
#include "record/daemon/stacks/thread_status.h"

/* A process whose threads are sampled. */
struct sampled_process {
	pid_t pid;
	/* /proc/PID/mem */
	int memory_fd;
	struct mappings mappings;
};

/* Zero-initialise before use. The copy never leaves the process that made it. */
struct sample {
	struct registers registers;
	/* The stack's memory from the address `start` on. */
	char *bytes;
	uint64_t start, size;
	/* The thread was blocked in a call that a stop would not disturb. */
	bool may_stop;
};

/*
 * Reads a blocked thread from /proc, or stops one that keeps running. `before` is an earlier status
 * of the thread. Returns NULL, or why there is no sample. `deadline` is by clock_now().
 */
const char *sample_take(struct sample *sample, const struct sampled_process *process, pid_t tid,
			struct thread_status before, uint64_t deadline);

/* After a sample with `may_stop`: takes another that has all registers. It returns likewise. */
const char *sample_take_stopped(struct sample *sample, const struct sampled_process *process,
				pid_t tid);

/* Returns the text for `missing` of efa:record_stack. */
const char *sample_error_text(int error);

#endif /* RECORD_DAEMON_STACKS_SAMPLE_H */
