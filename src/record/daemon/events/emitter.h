/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The interface through which the recorder emits its own events, efa:record_* and efa:count_*.
 *
 * LTTng-UST looks for the session daemon as it loads, and starts threads. So the tracepoints are in
 * a module, libefa_notes.so, which the recorder loads once that daemon runs and all forks are done.
 */

#ifndef RECORD_DAEMON_EVENTS_EMITTER_H
#define RECORD_DAEMON_EVENTS_EMITTER_H

#include <sys/types.h>

#include "record/daemon/events/code_records.h"
#include "record/daemon/tables/ep_counters.h"
#include "record/daemon/tables/mpi_table.h"
#include "record/protocol/node_registry.h"
#include "record/shm/buffer_plan.h"

/* A write to a blocking channel that takes this long means that LTTng has stopped consuming. */
#define EMITTER_BLOCKED_TIME (5 * SECOND)
/* How long to leave such a channel alone. The job's setup calls wait while we are blocked. */
#define EMITTER_BLOCKED_BACKOFF (60 * SECOND)

/* A simultaneous reading of two clocks, for efa:record_clock. All values are in ns. */
struct clock_sample {
	/* The trace's clock. */
	uint64_t time;
	/* CLOCK_REALTIME. */
	uint64_t realtime;
	/* The uncertainty of `time`. */
	uint64_t error;
	/* The kernel's bound on the error of CLOCK_REALTIME, or -1 if it is not synchronised. */
	int64_t sync_error;
};

/* Each record_* member emits the event of that name. docs/reference/events.md has the fields. */
struct recorder_emitter {
	/* Whether a session records this process's events. */
	bool (*is_recorded)(void);
	/* Reads the clock that LTTng stamps events with, in ns. */
	uint64_t (*trace_clock)(void);
	void (*record_options)(const struct recorder_config *config, const struct node_info *node,
			       const struct buffer_plan *buffers);
	void (*record_clock)(const char *moment, const struct clock_sample *sample);
	/* `message` is the EFA_TP_NIC that announced the NIC. */
	void (*record_counter)(const struct efa_tp_message *message, const char *name,
			       uint64_t value, uint64_t first);
	void (*record_cards)(unsigned int count);
	void (*record_window)(bool open, const char *reason);
	/* The trace has all traffic before `time`. */
	void (*record_limit)(uint64_t time, const char *reason, uint64_t size, uint64_t interval,
			     bool flight, const char *without);
	void (*record_untraced)(pid_t pid, int rank, const char *reason);
	void (*record_exit)(pid_t pid, int rank, bool orderly);
	/* `status` is the wait status of a wrapper's command. */
	void (*record_status)(pid_t pid, int rank, int status);
	void (*record_snapshot)(uint64_t time, unsigned int number, const char *reason,
				const char *asked_by, uint64_t pending, unsigned int incomplete);
	/* Emits efa:record_stack and efa:record_frame for each thread. */
	void (*record_stacks)(pid_t pid, const struct stacks_record *stacks);
	void (*record_resumed)(pid_t pid, uint64_t time);
	void (*record_symbol)(pid_t pid, uint64_t address, const struct symbol_record *symbol);
	void (*record_pending)(pid_t pid, const struct efa_tp_pending_op *op);
	/*
	 * Emits a sample of efa:count_* events: all rows if `is_full`, or else those that changed.
	 * Returns false, and leaves the rest out, if LTTng has stopped consuming events.
	 */
	bool (*count_sample)(struct ep_counters *endpoint, bool is_full);
	/* The same for efa:count_site. With `is_full`, it also emits efa:record_call. */
	bool (*mpi_reading)(struct mpi_table *table, uint64_t time, bool is_full);
};

/* The module's only export. */
#define EMITTER_SYMBOL "efa_trace_notes"
extern const struct recorder_emitter efa_trace_notes;

#endif /* RECORD_DAEMON_EVENTS_EMITTER_H */
