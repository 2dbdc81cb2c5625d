/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The times that the current event gives, on the aligned clock. */

#ifndef FABRIC_TIMES_H
#define FABRIC_TIMES_H

#include "model/fabric/state.h"

/*
 * Converts a field that holds cycles of the event's clock. The result is never later than the
 * event, even in a damaged trace: all code that adds up durations relies on that.
 */
static inline int64_t past_time(const struct host_replay *replay, const struct event *event,
				uint64_t cycles)
{
	int64_t time = clock_align(replay->clock, cycles_to_host_time(event, cycles));

	return time < replay->now ? time : replay->now;
}

/* When the call began or the packet was posted: the fields `time32` and `time_high`. */
static inline int64_t event_start_time(const struct host_replay *replay, const struct event *event)
{
	return past_time(replay, event,
			 cycles_from_time32(event_cycles(event), field(event, F_time32),
					    has_field(event, F_time_high),
					    field(event, F_time_high)));
}

/* The fields `time` and `duration`. */
static inline struct span event_span(const struct host_replay *replay, const struct event *event)
{
	uint64_t time = field(event, F_time);
	int64_t begin = past_time(replay, event, time),
		end = past_time(replay, event, time + field_duration(event));

	return (struct span){ begin, end > begin ? end : begin };
}

/* For a packet that the endpoint polls in the current event. */
static inline struct arrival arrival_now(const struct ep_state *ep)
{
	return (struct arrival){ ep->replay->now, *ep->poll_gap };
}

/* Whether the current event is in the range of time that the user asked for. */
static inline bool now_is_in_range(const struct host_replay *replay)
{
	return emitter_in_range(&replay->emitter, replay->now);
}

#endif /* FABRIC_TIMES_H */
