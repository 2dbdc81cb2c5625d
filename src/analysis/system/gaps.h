/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The stretches of time in which a stream cannot have told everything. */

#ifndef SYSTEM_GAPS_H
#define SYSTEM_GAPS_H

#include "ctf/cursor.h"

/* Of one stream: its losses, and the time before and after it. Starts as all zeros. */
struct gaps {
	/* In order, and apart. Neither end counts. */
	struct gap {
		int64_t from, to;
	} * each;
	size_t count;
	bool has_losses;
	/* The times of its first and last events of any class, or CTF_NO_TIME. */
	int64_t first_event, last_event;
	/* Within the caller's range. */
	uint64_t lost_events, lost_packets;
};

void gaps_find(struct gaps *gaps, const struct ctf_reading *range, const struct ctf_stream *stream,
	       struct arena *arena);

/* Returns the moment from `begin` to `end` after which events may be missing, or else `end`. */
int64_t gaps_complete_until(const struct gaps *gaps, int64_t begin, int64_t end);

/* The same from the other side: the first moment from which nothing is missing until `end`. */
int64_t gaps_complete_since(const struct gaps *gaps, int64_t begin, int64_t end);

#endif /* SYSTEM_GAPS_H */
