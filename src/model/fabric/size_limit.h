/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * When a host's trace reaches the size limit of `efa-trace record`, the full trace ends. After it
 * there are only counters, and perhaps the last moments from a flight recorder. What an endpoint
 * does after the limit is replayed as if it were a snapshot by itself.
 */

#ifndef FABRIC_SIZE_LIMIT_H
#define FABRIC_SIZE_LIMIT_H

#include "model/fabric/state.h"

void size_limit_start(struct host_replay *replay);

/* The slow path of size_limit_check(). */
void size_limit_reach(struct host_replay *replay);

/* Call it before handling each event. */
static inline void size_limit_check(struct host_replay *replay)
{
	if (replay->now >= replay->limit_time)
		size_limit_reach(replay);
}

/*
 * Whether the endpoint's operations just before this event may be missing, because the recorder
 * was changing sessions for the limit. Such events take no `seq`, so they leave no gap.
 */
bool size_limit_hides_ops(const struct ep_state *ep, const struct event *event);

/* After the last event. Completes each process's activity from its counters. */
void size_limit_finish(struct host_replay *replay);

#endif /* FABRIC_SIZE_LIMIT_H */
