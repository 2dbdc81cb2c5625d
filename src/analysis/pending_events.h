/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Events that wait for a later one with the same key. Several can wait with one key. */

#ifndef ANALYSIS_PENDING_EVENTS_H
#define ANALYSIS_PENDING_EVENTS_H

#include "analysis/key.h"

/* When so many wait, the older half is given up, so that memory does not grow with the trace. */
#define PENDING_EVENTS_MAX (1 << 21)

/* What is kept of an event. But for `time`, the meaning is the user's. */
struct pending_event {
	int64_t time, since;
	uint32_t kind, group;
};

/* Starts as all zeros. */
struct pending_events {
	struct pending_node *nodes;
	struct pending_bucket *buckets;
	uint32_t capacity, used, free;
	uint64_t serial, evicted;
};

void pending_events_add(struct pending_events *pending, struct fingerprint key,
			struct pending_event event);

/* Removes the latest with that key, or the oldest. Returns false if there is none. */
bool pending_events_remove(struct pending_events *pending, struct fingerprint key, bool oldest,
			   struct pending_event *event);

void pending_events_free(struct pending_events *pending);

#endif /* ANALYSIS_PENDING_EVENTS_H */
