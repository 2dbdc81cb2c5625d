/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What a trace holds: how many events of each name, from where, and over what time. */

#ifndef ANALYSIS_EVENT_COUNTS_H
#define ANALYSIS_EVENT_COUNTS_H

#include "base/map.h"
#include "filter/filter.h"

struct event_counts {
	uint64_t events, bytes, streams;
	/* CTF_NO_TIME if no event has a time. */
	int64_t first, last;
	/* Those that have events. A trace that names no host has "". */
	struct names names, hosts;
	uint64_t *by_name, *by_host;
	/* Each key is a host's number above a pid of 32 bits. */
	struct map processes;
};

/* Decodes every event, on all of the reading's threads. In a team, the leader gets the result. */
void event_counts_collect(struct event_counts *counts, struct ctf_reading *reading,
			  const struct filter *filter);
void event_counts_free(struct event_counts *counts);

#endif /* ANALYSIS_EVENT_COUNTS_H */
