/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Extends the aligned clock to all CTF traces in a directory. The job's hosts have only the traces
 * with EFA events, but a kernel trace or another session of the same machine needs their clock too.
 */

#ifndef CLOCK_TRACE_CLOCKS_H
#define CLOCK_TRACE_CLOCKS_H

#include "model/clock/clocks.h"

/* How the times of one trace class convert to the aligned clock. */
struct trace_clock {
	/* The job's host that recorded it. If there is none, this is NULL and its times stay. */
	const struct host *host;
	struct host_clock clock;
};

/* Returns an array with an element for each trace class, by `index`. The caller frees it. */
struct trace_clock *trace_clocks_find(const struct clocks *clocks);

/* `clocks` is from trace_clocks_find(). If it is NULL, the time is returned as it is. */
static inline int64_t trace_clocks_align(const struct trace_clock *clocks,
					 const struct ctf_trace_class *trace_class, int64_t time)
{
	const struct trace_clock *own = clocks ? &clocks[trace_class->index] : NULL;

	return own && own->host ? clock_align(&own->clock, time) : time;
}

#endif /* CLOCK_TRACE_CLOCKS_H */
