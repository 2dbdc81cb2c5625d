/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Decides when stacks are taken: when a process makes no progress, and for each snapshot. */

#ifndef RECORD_DAEMON_STACKS_WATCH_H
#define RECORD_DAEMON_STACKS_WATCH_H

#include "record/daemon/counters/mpi_sampler.h"
#include "record/daemon/stacks/capture.h"

/* How many helpers run at a time. */
#define CAPTURES_MAX 16

/* Set `processes` and `mpi_sampler`, and zero the rest. */
struct stack_watch {
	struct process_list *processes;
	struct mpi_sampler *mpi_sampler;
	struct stack_capture captures[CAPTURES_MAX];
	/* By clock_now(). */
	uint64_t next_check;
};

/* Never waits. */
void stack_watch_tick(struct stack_watch *watch, uint64_t now);

/*
 * Takes the stacks of every process, and waits a few seconds at most. If the job `is_ending`, a
 * process keeps the stacks that it has from a stall.
 */
void stack_watch_take_all(struct stack_watch *watch, bool is_ending);

/* Notes the progress since the last tick. Call it before terminated processes are released. */
void stack_watch_note_progress(struct stack_watch *watch);

/* Ends the helpers that still run. */
void stack_watch_stop(struct stack_watch *watch);

#endif /* RECORD_DAEMON_STACKS_WATCH_H */
