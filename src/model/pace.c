/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The rare steps of a process's pace. */

#include "config.h"

#include "model/pace.h"

#include <sys/param.h>

/* A poll returns this soon after the event of a completion that it has read. */
#define RETURN_NS 10000
/* The least time from one efa:wait_idle, or efa:wait_peek, to the next. */
#define LOOK_NS INT64_C(50000000)

void pace_start(struct pace *pace)
{
	*pace = (struct pace){ .pause = { NO_TIME, NO_TIME } };
	pace->first = pace->active = pace->quiet = pace->moved = pace->polled =
		pace->may_have_polled = pace->seen = pace->closed = NO_TIME;
}

void pace_forget(struct pace *pace)
{
	pace->active = pace->quiet = pace->moved = pace->polled = pace->may_have_polled = NO_TIME;
	pace->longest_gap = 0;
}

void pace_pause(struct pace *pace, int64_t begin, int64_t end, bool counts)
{
	pace->pause = (struct span){ begin, end };
	pace->quiet = end;
	if (!counts)
		return;
	pace->pauses++;
	pace->paused += end - begin;
	pace->absent += end - begin >= ABSENCE_NS ? end - begin : 0;
}

void pace_gap(struct pace *pace, struct span gap, bool counts)
{
	int64_t begin = MAX(gap.begin, pace->quiet);

	pace->polled = MAX(pace->polled, gap.end);
	if (pace->active == NO_TIME || gap.end - begin < PAUSE_NS)
		return;
	pace->longest_gap = MAX(pace->longest_gap, gap.end - begin);
	if (gap.begin - pace->active <= RETURN_NS || gap.end - begin >= ABSENCE_NS)
		pace_pause(pace, begin, gap.end, counts);
}

int64_t pace_report_step(int64_t duration)
{
	return MAX(duration / 4, LOOK_NS);
}

void pace_idle(struct pace *pace, int64_t now, int64_t duration)
{
	pace->polled = now;
	pace->may_have_polled = MAX(pace->may_have_polled, now + pace_report_step(duration));
}
