/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Each call accounts for the time since the previous one. */

#include "config.h"

#include "model/waits/timeline.h"

static void add_pause(const struct timeline_ctx *ctx, struct timeline *timeline, int64_t length,
		      int64_t end)
{
	if (length >= PAUSE_NS)
		activity_pause(&timeline->totals, end - length, end,
			       emitter_in_range(ctx->emitter, end));
}

/* Nothing shows when a sender that the trace lacks has used its credits. */
static void add_possible_wait(const struct timeline_ctx *ctx, const struct timeline *timeline,
			      int64_t time)
{
	blame_wait(ctx->blame, &(struct raw_wait){ .endpoint = timeline->endpoint,
						   .span = { timeline_free_since(timeline), time },
						   .message = NO_MESSAGE,
						   .reason = WAIT_FOR_DATA,
						   .basis = BASIS_BLOCKED });
}

void timeline_pause(const struct timeline_ctx *ctx, struct timeline *timeline, int64_t time)
{
	if (timeline->until == NO_TIME) {
		timeline->first = time;
	} else if (time > timeline->until) {
		blame_exempt(
			ctx->blame, timeline->process,
			(struct span){ timeline->until, MIN(timeline_free_since(timeline), time) });
		if (timeline->unseen_senders)
			add_possible_wait(ctx, timeline, time);
		else
			add_pause(ctx, timeline, time - timeline_free_since(timeline), time);
	}
	timeline->until = MAX(timeline->until, time);
}

void timeline_wait(const struct timeline_ctx *ctx, struct timeline *timeline, struct raw_wait *raw)
{
	struct activity *totals = &timeline->totals;
	struct span *span = &raw->span;
	int64_t measured_ns;

	span->begin = MIN(MAX(span->begin, timeline_free_since(timeline)), span->end);
	timeline_pause(ctx, timeline, span->begin);
	timeline->until = MAX(timeline->until, span->end);
	measured_ns = blame_wait(ctx->blame, raw);
	if (raw->basis == BASIS_POSTED)
		add_pause(ctx, timeline, span->end - span->begin - measured_ns, span->end);
	if (!emitter_in_range(ctx->emitter, span->begin))
		return;
	totals->waited_ns += measured_ns;
	totals->longest_wait = MAX(totals->longest_wait, measured_ns);
}
