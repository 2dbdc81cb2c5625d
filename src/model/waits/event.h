/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * What one process did that bears on waiting. collect.c makes these events from operations and
 * messages, and sweep.c takes those of the whole job in order of time. The files here are:
 *
 *   collect.c        chooses the operations and messages that matter;
 *   sweep.c          passes each event to the files below;
 *   transfers.c      merges stripes into transfers;
 *   flows.c          finds the waits of runtimes with credits;
 *   timeline.c       divides the time of those runtimes' processes;
 *   progress.c       follows how far each of those has got in its step;
 *   calls.c          finds the waits in MPI calls;
 *   collectives.c    matches the calls of each collective;
 *   blame.c          follows each wait to its cause;
 *   counted_flows.c  finds as much of the flows' final state as counters show.
 */

#ifndef WAITS_EVENT_H
#define WAITS_EVENT_H

#include "model/sink/emitter.h"
#include "model/sink/waits.h"

/* Events with the same time are taken in this order. */
enum wait_event_kind {
	/* The trace lacks some of the process's events before this time. */
	EVENT_LOSS,
	/* The process has waited for a message, and has read its completion. */
	EVENT_MESSAGE_WAIT,
	/* The same for any completion. It repeats an EVENT_MESSAGE_WAIT, if there is one. */
	EVENT_COMPLETION_WAIT,
	/* The return of an MPI call that took PAUSE_NS or more. */
	EVENT_CALL_RETURN,
	/* The start of an MPI call that has returned. */
	EVENT_CALL_ENTER,
	/* The start of one that the recorder last saw the process in. It may repeat the above. */
	EVENT_CALL_OPEN,
	/* The start of a collective that the recorder has listed. It may repeat either. */
	EVENT_CALL_LISTED,
	/* The call of an operation with ROLE_CREDIT. */
	EVENT_CREDIT,
	/* The call of an operation that moves data, under a runtime with credits or stripes. */
	EVENT_DATA,
};

/* What is needed of a struct mpi_call. */
struct call_event {
	/* When the call began, in EVENT_CALL_RETURN. Otherwise when it ended, or was last seen. */
	int64_t other_time;
	uint64_t comm, number, bytes;
	int32_t peer, dest;
	uint16_t site;
	uint8_t kind, awaits;
	bool is_blocking, is_loop;
	/* It is a loop that spent most of its time outside MPI. */
	bool may_compute;
	/* It has an EVENT_CALL_RETURN. */
	bool has_return;
};

struct wait_event {
	/* The spool and the exchange need this to be the first member. */
	int64_t time;
	/* The numbers of the process's endpoint, and of its peer or PEER_UNSPEC. */
	union {
		uint32_t endpoint;
		/* For an MPI call: process.number. */
		uint32_t process;
	};
	uint32_t peer;
	/* An enum wait_event_kind. */
	uint8_t kind;
	bool is_tagged;
	/* The rest of this group is for calls. An enum op_kind. */
	uint8_t op_kind;
	bool has_data, has_failed;
	/* The operation was pending at the end of the trace. */
	bool is_pending;
	int32_t tid;
	union {
		struct {
			/* When its completion was read, or NO_TIME. */
			int64_t end;
			uint64_t bytes, context, address;
			/* Its tag if it has one, and otherwise its remote CQ data. */
			uint64_t data;
		} call;
		struct {
			int64_t begin;
			/* When the peer did its part. After that, the data was in transit. */
			int64_t ready;
			/* Of a message: its sender's last pause before the send, and its ID. */
			struct span pause;
			uint64_t message;
			/* The tag that was waited for, if `is_tagged` is set. */
			uint64_t tag;
		} wait;
		struct call_event mpi;
	};
};

static inline bool wants_waits(const struct emitter *emitter)
{
	return emitter->wants.wait || emitter->wants.flow;
}

#endif /* WAITS_EVENT_H */
