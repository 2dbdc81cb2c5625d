/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The efa:record_* and efa:count_* events.
 *
 * LTTng-UST looks for its daemon as it loads, and starts threads. So these live in a
 * module, which the recorder loads once the daemon runs and it has no more to fork.
 */

#ifndef RECORD_DAEMON_EVENTS_EMITTER_H
#define RECORD_DAEMON_EVENTS_EMITTER_H

#include <sys/types.h>

#include "record/daemon/tables/ep_counters.h"
#include "record/protocol/node_registry.h"
#include "record/shm/buffer_plan.h"

/* The counters' channel makes us wait for room. A wait this long means that nothing is written. */
#define EMITTER_BLOCKED_TIME (5 * SECOND)

struct clock_sample {
	uint64_t time, realtime, error;
	int64_t sync_error;
};

struct emitter {
	/* Whether a session records them. */
	bool (*is_recorded)(void);
	/* The trace's clock. */
	uint64_t (*trace_clock)(void);
	void (*record_options)(const struct recorder_config *config, const struct node_info *node,
			       const struct buffer_plan *buffers);
	void (*record_clock)(const char *moment, const struct clock_sample *sample);
	/* `card` is the EFA_TP_NIC that named it. */
	void (*record_counter)(const struct efa_tp_message *message, const char *name,
			       uint64_t value, uint64_t first);
	void (*record_cards)(unsigned int count);
	void (*record_window)(bool open, const char *reason);
	/* The trace has all traffic before `time`; see efa:record_limit. */
	void (*record_limit)(uint64_t time, const char *reason, uint64_t size, uint64_t interval,
			     bool flight, const char *without);
	void (*record_untraced)(pid_t pid, int rank, const char *reason);
	void (*record_exit)(pid_t pid, int rank, bool orderly);
	/* Of a wrapper's command, as waitpid() gives it. */
	void (*record_status)(pid_t pid, int rank, int status);
	void (*record_snapshot)(uint64_t time, unsigned int number, const char *reason,
				const char *asked_by, uint64_t pending, unsigned int incomplete);
	void (*record_pending)(pid_t pid, const struct efa_tp_pending_op *op);
	/*
	 * Writes a reading: `whole`, or else of the rows that have changed. Returns false, and
	 * leaves the rest out, if LTTng has stopped taking events.
	 */
	bool (*count_sample)(struct ep_counters *endpoint, bool is_full);
};

#define EMITTER_SYMBOL "efa_trace_notes"
extern const struct emitter efa_trace_notes;

#endif /* RECORD_DAEMON_EVENTS_EMITTER_H */
