/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Finds a stream's "gaps": the intervals in which its events may be missing. Those are its losses,
 * and the time before and after the stream. No call or state is assumed to last across a gap.
 */

#ifndef SYSTEM_GAPS_H
#define SYSTEM_GAPS_H

#include "model/clock/trace_clocks.h"

/* An open interval, on the host's own clock. */
struct gap {
	int64_t from, to;
};

/* The gaps of one stream. Zero-initialise before use. */
struct gaps {
	/* They are sorted, and do not overlap. */
	struct gap *each;
	size_t count;
	/* The tracer discarded events or packets. */
	bool has_losses;
	/* The times of the stream's first and last events, of any class, or CTF_NO_TIME. */
	int64_t first_event, last_event;
	/* What was discarded within the user's range of time. */
	uint64_t lost_events, lost_packets;
};

/* Finds the gaps of the whole stream. `range` and `clocks` apply only to the counts of losses. */
void gaps_find(struct gaps *gaps, const struct ctf_reading *range, const struct trace_clock *clocks,
	       const struct ctf_stream *stream, struct arena *arena);

/* Returns the latest time, up to `end`, until which no event after `begin` can be missing. */
int64_t gaps_complete_until(const struct gaps *gaps, int64_t begin, int64_t end);

/* Returns the earliest time, from `begin` on, since which no event before `end` can be missing. */
int64_t gaps_complete_since(const struct gaps *gaps, int64_t begin, int64_t end);

#endif /* SYSTEM_GAPS_H */
