/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * What the model makes of a runtime's operations: the data that it moved, and who waited for whom.
 * model/waits derives these records, and docs/dev/waits.md describes the method.
 */

#ifndef SINK_WAITS_H
#define SINK_WAITS_H

#include "model/mpi/call.h"
#include "model/sink/records.h"

/* One piece of the application's data, moved by operations that completed without an error. */
struct transfer {
	/* Where the data came from and went to. The peer's side is NULL if the trace lacks it. */
	const struct endpoint *src, *dst;
	/* Without any header that the runtime adds. */
	uint64_t bytes;
	/* From the first call until the caller read the last completion. */
	struct span span;
	/* OP_SEND, OP_READ or OP_WRITE. */
	uint8_t kind;
	/* The number of operations. */
	uint8_t stripes;
};

enum wait_reason {
	/* The peer had yet to send. */
	WAIT_FOR_DATA,
	/* The peer had yet to post a receive. */
	WAIT_FOR_RECV,
	/* Any other wait for a completion, or for libfabric to accept a call. */
	WAIT_FOR_COMPLETION,
};

/*
 * A time in which a process waited, with one cause. The waits of a process do not overlap. A wait
 * whose cause changed comes as several records.
 */
struct wait {
	const struct process *process;
	/* One of its endpoints, which tells the runtime. NULL if only an MPI call shows the wait.
	 */
	const struct endpoint *endpoint;
	/* NULL if the other side cannot be seen. */
	const struct process *waited_for;
	/*
	 * `waited_for`, or the cause of that process's own wait at the time. NULL while data was in
	 * transit, and where the trace does not show the cause.
	 */
	const struct process *caused_by;
	/* The end is NO_TIME for a wait that the trace ends in. */
	struct span span;
	/* The part of `span` in which `waited_for` is seen to pause. It may be empty. */
	struct span pause;
	/* The part of `span` after the other side had done its part, in ns. */
	int64_t transit_ns;
	/* How far the two processes' clocks may differ, or CLOCK_UNKNOWN. */
	int64_t clock_error;
	/* The ID of the message that ended the wait, or NO_MESSAGE. */
	uint64_t message;
	/* The site of the MPI call in which the process waited, or NULL. */
	const struct mpi_site *site;
	/* Without a site: the name of the collective if the tag shows it, or NULL. */
	const char *call;
	/* An enum wait_reason. */
	uint8_t reason;
	/* The process could not go on, but it may have been computing all the same. */
	bool is_inferred;
	/* `pause` is the time before the first call of `waited_for`. */
	bool is_startup;
};

/* The time from a process's latest call or completion until it read a completion. */
struct completion_wait {
	const struct endpoint *endpoint;
	/* The operation that completed. NULL for a peer's write, and if its start is not known. */
	const struct op *op;
	struct span span;
};

/* A process that has moved no data for this long is taken to have computed between two steps. */
#define STEP_GAP_NS 20000000

/* In flow.tag: counters do not tell the tags apart. */
#define ALL_TAGS UINT64_MAX

/*
 * The transfers from one process to another, under a runtime whose receiver gives the sender a
 * credit for each. This is their state at the end of the trace.
 */
struct flow {
	/* One endpoint of each side. One of them is NULL if the trace does not show that side. */
	const struct endpoint *src, *dst;
	/* If the credits are tagged receives, each tag of `dst` has a flow of its own. */
	uint64_t tag;
	bool is_tagged;
	/*
	 * The credits that the sender has not used. If it is negative, so many transfers have gone
	 * ahead of their credit. After lost events it is a lower bound.
	 */
	int64_t credits;
	uint64_t transfers;
	/* When `credits` took its sign, or the latest transfer if that is later. */
	int64_t since;
	/* The second longest time between two transfers: a time that is normal. 0 if not known. */
	int64_t usual_gap;
	/* The longest time without a transfer, from the first credit on, lies between these. */
	int64_t longest_gap, longest_gap_max;
	/* When the latest transfer began, or NO_TIME. Counters give a later time. */
	int64_t last_transfer;
	/* The receiver has got further than the sender, so its credits are not just early. */
	bool is_overdue;
	/* The receiver has only ever sent to the sender in answer, and has answered everything. */
	bool is_next;
	/* The receiver must poll to get the data. */
	bool needs_polling;
	/* Only the sign of `credits` is known. */
	bool is_estimate;
};

#endif /* SINK_WAITS_H */
