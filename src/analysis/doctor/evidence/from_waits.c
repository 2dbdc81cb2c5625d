/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* One thread of the root gets all waits and flows, after the pass over the events. */

#include "config.h"

#include "analysis/doctor/evidence/from_waits.h"

/* Only the time in which the awaited process paused is its fault. */
static void on_wait(void *arg, const struct wait *wait)
{
	struct evidence *evidence = arg;
	enum pair_kind kind = wait->reason == WAIT_FOR_RECV ? PAIR_LATE_RECV : PAIR_LATE_SEND;
	int32_t code = wait->is_startup ? CODE_STARTUP : 0;
	struct pair_event event = {
		.time = wait->pause.begin,
		.duration = wait->pause.end - wait->pause.begin,
		.detail = wait->message,
		.runtime = wait->endpoint ? wait->endpoint->runtime : 0,
	};

	/* Where there are credits, the wait itself is a difference between the two clocks. */
	if (wait->endpoint && endpoint_runtime(wait->endpoint)->credits)
		event.duration -= wait->clock_error;
	else
		event.uncertain_ns = MIN(event.duration, wait->clock_error);
	if (event.duration < (wait->is_startup ? STUCK_NS : PAUSE_NS) ||
	    (wait->is_inferred && wait->is_startup))
		return;
	if (wait->is_inferred)
		kind = kind == PAIR_LATE_RECV ? PAIR_MAYBE_LATE_RECV : PAIR_MAYBE_LATE_SEND;
	pair_stats_record(&evidence->pairs, kind, code, wait->waited_for, wait->process, &event);
}

static void on_flow(void *arg, const struct flow *flow)
{
	struct evidence *evidence = arg;

	*arena_push(evidence->arenas, evidence->flows, evidence->flow_count) = *flow;
}

struct sink_list evidence_waits_sink(struct evidence *evidence, const struct sink_list *others)
{
	static const struct sink sink = { .wait = on_wait, .flow = on_flow };

	return (struct sink_list){ &sink, evidence, .next = others };
}
