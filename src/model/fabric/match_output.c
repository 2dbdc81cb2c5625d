/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The output is an array of struct match_event in a buffer. */

#include "config.h"

#include "model/fabric/match_output.h"

/* How many events ahead the buffer is prefetched. */
#define PREFETCH_DISTANCE 16

struct match_event *match_event_add(struct host_replay *replay, enum match_kind kind, uint32_t dst,
				    uint32_t src)
{
	struct match_event *match_event =
		(void *)buffer_reserve(replay->output, sizeof(*match_event));
	uintptr_t ahead = (uintptr_t)match_event + PREFETCH_DISTANCE * sizeof(*match_event);

	replay->output->len += sizeof(*match_event);
	/* The buffer was last in the matcher's cache. Prefetching hides most of that delay. */
	__builtin_prefetch((const void *)ahead, 1);
	__builtin_prefetch((const void *)(ahead + 64), 1);
	memory_clear(match_event, sizeof(*match_event));
	match_event->packet_time = NO_TIME;
	match_event->time = replay->now;
	match_event->dst = match_event->real_dst = dst;
	match_event->src = src;
	match_event->kind = kind;
	return match_event;
}
