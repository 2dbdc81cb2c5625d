/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The state of flows.c and of timeline.c. Only this directory includes it. */

#ifndef WAITS_FLOW_STATE_H
#define WAITS_FLOW_STATE_H

#include "model/sink/activity.h"
#include "model/waits/blame.h"
#include "model/waits/progress.h"

/* A process's time, as pauses, waits and transfers. A time is NO_TIME until it is known. */
struct timeline {
	const struct process *process;
	/* One of its endpoints. */
	const struct endpoint *endpoint;
	/* The time is divided up to here. */
	int64_t until;
	/* The latest completion of a transfer that it has sent, or that was sent to it. */
	int64_t busy_until;
	/* Its first credit or transfer, unless the trace lacks earlier ones. */
	int64_t first;
	/* The number of its flows whose sender may be missing from the trace. */
	size_t unseen_senders;
	/* Only the totals of pauses and waiting are used. */
	struct activity totals;
};

struct flow_process {
	struct timeline timeline;
	struct progress progress;
	/* In how many flows its credits are unused, and when that last changed from or to 0. */
	size_t open_flows;
	int64_t open_changed_at;
	/* The time up to then in which `open_flows` was 0. Only differences have a meaning. */
	int64_t unposted_ns;
	/* It has given a credit. */
	bool is_receiver;
	/* When the trace last lacked some of its events, or NO_TIME. */
	int64_t lost_at;
};

struct flow_state {
	struct flow flow;
	/* Either may be NULL. */
	struct flow_process *sender, *receiver;
	/* Of each side's transfers with the other. NULL unless both sides are known. */
	struct balance *sender_balance, *receiver_balance;
	/* When `flow.credits` last became positive, and when that credit completed. */
	int64_t credited_at, credit_end;
	/* When the latest transfer began, or else the first credit. */
	int64_t last_transfer;
	/* The later of those two times, and the sender's time without receives up to then. */
	int64_t marked_at, marked_unposted_ns;
	/* When the latest transfer completed, or NO_TIME. */
	int64_t last_end;
	/* `flow.credits` is that of the time since this loss, or NO_TIME if it is exact. */
	int64_t counted_from;
	/* After a loss: since when writes have outnumbered their credits, or NO_TIME. */
	int64_t deficit_since;
	/* For CREDITS_TAGGED: the receives that were pending at the end, less the sends. */
	int64_t pending;
	bool has_eager_sends;
	/* In how many steps it began before the opposite flow, and in how many after it. */
	uint64_t steps_led, steps_followed;
};

#endif /* WAITS_FLOW_STATE_H */
