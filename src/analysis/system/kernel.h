/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Works out what threads, CPUs and disks did, from the events of lttng-modules.
 *
 * kernel.c runs one pass (pass.h) over the events. tasks.c, schedule.c, interrupts.c, memory.c and
 * disks.c each have the rules and handlers for one family of events. They share the state in
 * kernel_state.h, which cpus.c and task_state.c maintain, and emit the records of kernel_records.h.
 */

#ifndef SYSTEM_KERNEL_H
#define SYSTEM_KERNEL_H

#include "analysis/system/kernel_records.h"
#include "model/clock/trace_clocks.h"

/* The released names, as in the column `state` of thread_states. */
extern const char *const thread_activity_names[THREAD_ACTIVITIES];

/* Whether the trace has any event class that the analysis reads. */
bool kernel_is_in_trace(const struct ctf_trace *trace);

/*
 * Gives the sink each record that overlaps the reading's range of time, uncut, when it ends.
 * Whatever is still going on at the end of its host's trace ends there. The reading's `wanted` is
 * ignored.
 *
 * With `clocks`, the records and the range are on the aligned clock. With NULL, they are on each
 * host's own.
 */
void kernel_run(struct kernel *results, struct ctf_reading *reading,
		const struct trace_clock *clocks, const struct kernel_sink *sink, void *arg);
void kernel_free(struct kernel *kernel);

#endif /* SYSTEM_KERNEL_H */
