/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* For `info`: counts a trace's events by name and by host, and finds its processes and its span. */

#ifndef ANALYSIS_EVENT_COUNTS_H
#define ANALYSIS_EVENT_COUNTS_H

#include "base/map.h"
#include "filter/filter.h"

struct event_counts {
	uint64_t events;
	/* The size and the number of the trace's data streams. */
	uint64_t bytes, streams;
	/* The times of the first and the last event, or CTF_NO_TIME if no event has a time. */
	int64_t first, last;
	/* The event names and the hosts that have events. A host without a name is "". */
	struct names names, hosts;
	/* How many events each of those has, by its index there. */
	uint64_t *by_name, *by_host;
	/* Each key has an index into `hosts` in its upper half, and a pid in its lower half. */
	struct map processes;
};

/*
 * Decodes every event, on all of the reading's threads. It is collective, and the root gets the
 * result.
 */
void event_counts_collect(struct event_counts *counts, struct ctf_reading *reading,
			  const struct filter *filter);
void event_counts_free(struct event_counts *counts);

#endif /* ANALYSIS_EVENT_COUNTS_H */
