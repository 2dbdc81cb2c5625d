/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* An endpoint loses its state at the limit, unless its counters show that it did nothing more. */

#include "config.h"

#include "model/fabric/size_limit.h"

#include <sys/param.h>

#include "model/fabric/loss.h"
#include "model/fabric/sequence.h"
#include "model/topology/size_limit.h"

#define NO_LIMIT INT64_MAX

/* The recorder may notice a poll this late, while it changes sessions or saves a snapshot. */
#define POLL_DELAY_MAX_NS 1000000000

/* The counters credit a CQ's completions to its endpoints. */
static bool stays_idle(const struct ep_state *ep)
{
	const struct ep_state *counted = ep_or_first_on_cq(ep);

	return endpoint_idle_after_limit(counted->endpoint, counted->ops.recv_count);
}

void size_limit_start(struct host_replay *replay)
{
	int64_t time = replay->host->limit_time;

	replay->limit_time = time ? clock_align(replay->clock, time) : NO_LIMIT;
}

void size_limit_reach(struct host_replay *replay)
{
	replay->now = MAX(replay->now, replay->limit_time);
	replay->limit_time = NO_LIMIT;
	for (size_t i = 0; i < replay->ep_count; i++) {
		struct ep_state *ep = replay->eps[i];

		sequence_mark_stale(ep);
		if (ep->is_closed || stays_idle(ep))
			continue;
		loss_of_ops(ep);
		loss_of_packets(ep);
		activity_forget(ep->activity);
	}
}

bool size_limit_hides_ops(const struct ep_state *ep, const struct event *event)
{
	const struct host_replay *replay = ep->replay;

	return replay->limit_time != NO_LIMIT && event->raw->time >= replay->host->complete_until &&
	       !stays_idle(ep);
}

/*
 * The flight recorder may have started after a process's last completion and poll, or have
 * overwritten them. The counters have the times of both.
 */
static void add_counted_activity(const struct ep_state *ep)
{
	const struct host_clock *clock = ep->replay->clock;
	const struct endpoint *endpoint = ep->endpoint;
	int64_t completed = clock_align(clock, endpoint->counted_completion_time);
	int64_t polled = clock_align(clock, process_of(endpoint)->counted_poll_time);
	struct activity *activity = ep->activity;

	if (endpoint->counted_completion_time && completed > activity->last_op)
		activity_resume(activity, completed);
	if (process_of(endpoint)->counted_poll_time &&
	    (activity->last_poll == NO_TIME || polled - POLL_DELAY_MAX_NS > activity->last_poll)) {
		activity->last_poll = polled;
		activity->may_poll_until = MAX(activity->may_poll_until, polled);
	}
}

void size_limit_finish(struct host_replay *replay)
{
	if (!replay->host->limit_time)
		return;
	if (replay->limit_time != NO_LIMIT)
		size_limit_reach(replay);
	for_each(ep, replay->eps, replay->ep_count)
		add_counted_activity(*ep);
}
