/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Runs one helper, and emits the stacks that it took. No function here waits. */

#ifndef RECORD_DAEMON_STACKS_CAPTURE_H
#define RECORD_DAEMON_STACKS_CAPTURE_H

#include "record/daemon/recording/processes.h"

/* Zero-initialise before use. */
struct stack_capture {
	/* The helper's pid, or 0 if there is none. */
	pid_t helper;
	/* The helper's stdout, or -1 once that has been read. */
	int output;
	/* The `outer_pid` of the process. */
	pid_t target;
	/* When the helper is killed, by clock_now(). */
	uint64_t deadline;
	/* It has no threads. */
	struct stacks_record stacks;
};

/* `reason` must be a constant. */
void capture_start(struct stack_capture *capture, struct job_process *process, const char *reason);

/* Emits the stacks if the helper has ended or is overdue. Returns whether they are still to come.
 */
bool capture_poll(struct stack_capture *capture, const struct process_list *processes);

#endif /* RECORD_DAEMON_STACKS_CAPTURE_H */
