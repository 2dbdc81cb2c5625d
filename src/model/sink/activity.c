/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The updates of a process's activity that are not on the hot path. */

#include "config.h"

#include "model/sink/activity.h"

#include <sys/param.h>

/* A poll returns within this time of the event for a completion that it has read. */
#define POLL_RETURN_NS 10000
/* The least time between two events of efa:wait_idle, or of efa:wait_peek. */
#define REPORT_STEP_MIN_NS INT64_C(50000000)

void activity_start(struct activity *activity)
{
	*activity = (struct activity){ .last_pause = { NO_TIME, NO_TIME } };
	activity->first_call = activity->last_op = activity->waiting_since = activity->last_packet =
		activity->last_poll = activity->may_poll_until = activity->last_event =
			activity->last_close = activity->last_return = NO_TIME;
}

void activity_forget(struct activity *activity)
{
	activity->last_op = activity->waiting_since = activity->last_packet = activity->last_poll =
		activity->may_poll_until = NO_TIME;
	activity->longest_gap = 0;
}

void activity_pause(struct activity *activity, int64_t begin, int64_t end, bool is_in_range)
{
	activity->last_pause = (struct span){ begin, end };
	activity->waiting_since = end;
	if (!is_in_range)
		return;
	activity->pauses++;
	activity->paused_ns += end - begin;
	activity->longest_pause = MAX(activity->longest_pause, end - begin);
	activity->long_paused_ns += end - begin >= LONG_PAUSE_NS ? end - begin : 0;
}

void activity_copy_times(struct activity *activity, const struct activity *from)
{
	activity->pauses = from->pauses;
	activity->paused_ns = from->paused_ns;
	activity->long_paused_ns = from->long_paused_ns;
	activity->longest_pause = from->longest_pause;
	activity->waited_ns = from->waited_ns;
	activity->longest_wait = from->longest_wait;
}

void activity_gap(struct activity *activity, struct span gap, bool is_in_range)
{
	int64_t begin = MAX(gap.begin, activity->waiting_since);

	activity->last_poll = MAX(activity->last_poll, gap.end);
	if (activity->last_op == NO_TIME || gap.end - begin < PAUSE_NS)
		return;
	activity->longest_gap = MAX(activity->longest_gap, gap.end - begin);
	if (gap.begin - activity->last_op <= POLL_RETURN_NS || gap.end - begin >= LONG_PAUSE_NS)
		activity_pause(activity, begin, gap.end, is_in_range);
}

int64_t activity_report_step(int64_t duration)
{
	return MAX(duration / 4, REPORT_STEP_MIN_NS);
}

void activity_idle(struct activity *activity, int64_t now, int64_t duration)
{
	activity->last_poll = now;
	activity->may_poll_until =
		MAX(activity->may_poll_until, now + activity_report_step(duration));
}
