/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Reconstructs function calls from the events of liblttng-ust-cyg-profile.
 *
 * calls.c runs one pass (pass.h) over the events, and sorts them by process and thread. stack.c
 * pairs a thread's entries with its exits, and emits the records of call_records.h. To name a
 * function, address_space.c finds the binary at its address, and binaries.c and symbols.c look it
 * up there.
 */

#ifndef SYSTEM_CALLS_H
#define SYSTEM_CALLS_H

#include "analysis/system/call_records.h"
#include "model/clock/trace_clocks.h"

/* Whether the trace has an event class for function entries. */
bool calls_are_in_trace(const struct ctf_trace *trace);

/*
 * Gives `on_call` each call that overlaps the reading's range of time, uncut, when it ends. So a
 * callee comes before its caller. The reading's `wanted` is ignored.
 *
 * With `clocks`, the records and the range are on the aligned clock. With NULL, they are on each
 * host's own.
 */
void calls_run(struct calls *calls, struct ctf_reading *reading, const struct trace_clock *clocks,
	       void (*on_call)(void *arg, const struct call *call), void *arg);
void calls_free(struct calls *calls);

#endif /* SYSTEM_CALLS_H */
