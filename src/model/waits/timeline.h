/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Divides the time of a process with flows. */

#ifndef WAITS_TIMELINE_H
#define WAITS_TIMELINE_H

#include "model/waits/flow_state.h"

struct timeline_ctx {
	const struct emitter *emitter;
	struct blame *blame;
};

/* Returns since when the process has had nothing to do and no data in transit, or NO_TIME. */
static inline int64_t timeline_free_since(const struct timeline *timeline)
{
	return timeline->until == NO_TIME ? NO_TIME : MAX(timeline->until, timeline->busy_until);
}

/* The process has paused up to `time`, as far as it had no data in transit. */
void timeline_pause(const struct timeline_ctx *ctx, struct timeline *timeline, int64_t time);

/* The same, but it has waited in `raw->span`. What proves to be no wait counts as a pause. */
void timeline_wait(const struct timeline_ctx *ctx, struct timeline *timeline, struct raw_wait *raw);

#endif /* WAITS_TIMELINE_H */
