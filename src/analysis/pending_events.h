/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Keeps events until a later event has the same key. Several events can be pending with one key. */

#ifndef ANALYSIS_PENDING_EVENTS_H
#define ANALYSIS_PENDING_EVENTS_H

#include "analysis/key.h"

/* When this many are pending, the older half is evicted, so memory does not grow with the trace. */
#define PENDING_EVENTS_MAX (1 << 21)

/* What is kept of an event. */
struct pending_event {
	int64_t time;
	union {
		/* For pairing.c. */
		struct {
			/* From filter_unknown_conjuncts(). */
			uint32_t unknown_conjuncts;
			/* An index into latency.groups, if the event has the field. */
			uint32_t group;
		};
		/* For path_steps.c. The names are indexes into path_steps.names. */
		struct {
			uint32_t name;
			/* The name and the time of the first event of its message. */
			uint32_t first_name;
			int64_t first_time;
		};
	};
};

/* Zero-initialise before use. */
struct pending_events {
	/* Index 0 is not used, and stands for no node. */
	struct pending_node *nodes;
	struct pending_bucket *buckets;
	/* The number of buckets, and of nodes that fit. It is a power of two. */
	uint32_t capacity;
	/* How many nodes have ever been used. */
	uint32_t used;
	/* The first node of the free list. */
	uint32_t free;
	/* How many events have been added, and how many have been evicted. */
	uint64_t serial, evicted;
};

void pending_events_add(struct pending_events *pending, struct fingerprint key,
			struct pending_event event);

/* Removes the latest or the oldest event with this key. Returns false if there is none. */
bool pending_events_remove(struct pending_events *pending, struct fingerprint key, bool oldest,
			   struct pending_event *event);

void pending_events_free(struct pending_events *pending);

#endif /* ANALYSIS_PENDING_EVENTS_H */
