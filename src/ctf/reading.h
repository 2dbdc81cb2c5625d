/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A reading is one pass over a trace. It selects the event records to read, and accumulates the
 * losses and the progress of the pass.
 */

#ifndef CTF_READING_H
#define CTF_READING_H

#include "ctf/trace.h"

/* Event records or packets that the tracer discarded from one data stream. */
struct ctf_loss {
	const struct ctf_trace_class *trace_class;
	/* The loss happened within this range, in ns since the clock's origin. */
	int64_t begin, end;
	uint64_t events, packets;
};

struct ctf_reading {
	struct ctf_trace *trace;
	/* An inclusive time range, in ns. An event record with no timestamp is always selected. */
	int64_t begin, end;
	/* Whether to read each event class, by its `index`. NULL selects all. */
	const bool *wanted;
	unsigned int threads;
	/* An optional callback for each loss. Any thread may call it. */
	void (*on_loss)(void *arg, const struct ctf_loss *loss);
	void *loss_arg;

	/* Results: what the tracer reports as discarded within the time range. */
	_Atomic uint64_t lost_events, lost_packets;
	/* Progress, out of the trace's `bytes`. */
	_Atomic uint64_t bytes_done;
};

/* Initialises a reading of every event record, on one thread. */
#define CTF_READ_ALL(trace_)                                                          \
	{                                                                             \
		.trace = (trace_), .begin = INT64_MIN, .end = INT64_MAX, .threads = 1 \
	}

static inline bool ctf_reading_is_ranged(const struct ctf_reading *reading)
{
	return reading->begin > INT64_MIN || reading->end < INT64_MAX;
}

/* Collective, after a pass. Sums the losses and the warnings over all ranks. */
void ctf_allreduce_losses(struct ctf_reading *reading);

#endif /* CTF_READING_H */
