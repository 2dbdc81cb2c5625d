/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* One pass over a trace. */

#ifndef CTF_READING_H
#define CTF_READING_H

#include "ctf/trace.h"

/* What one stream lacks, somewhere within this time. */
struct ctf_loss {
	const struct ctf_layout *layout;
	int64_t begin, end;
	uint64_t events, packets;
};

/* One pass over a trace: what is wanted of it, and what it found on the way. */
struct ctf_reading {
	struct ctf_trace *trace;
	/* Both count. An event with no time is always within. */
	int64_t begin, end;
	/* By class index. NULL for all. */
	const bool *wanted;
	unsigned int threads;
	/* If not NULL, is told of each loss, from any thread. */
	void (*take_loss)(void *arg, const struct ctf_loss *loss);
	void *loss_arg;

	/* What the tracer says that it dropped within that time. */
	_Atomic uint64_t lost_events, lost_packets;
	/* Of the trace's `bytes`. */
	_Atomic uint64_t bytes_done;
};

#define CTF_WHOLE(trace_)                                                             \
	{                                                                             \
		.trace = (trace_), .begin = INT64_MIN, .end = INT64_MAX, .threads = 1 \
	}

static inline bool ctf_reading_is_ranged(const struct ctf_reading *reading)
{
	return reading->begin > INT64_MIN || reading->end < INT64_MAX;
}

/* After a team's pass, gives each member the losses and the warnings of all. */
void ctf_pool_losses(struct ctf_reading *reading);

#endif /* CTF_READING_H */
