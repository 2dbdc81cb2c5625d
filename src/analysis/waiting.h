/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Events that wait for a later one with the same key. Several can wait with one key. */

#ifndef ANALYSIS_WAITING_H
#define ANALYSIS_WAITING_H

#include "analysis/key.h"

/* When so many wait, the older half is given up, so that memory does not grow with the trace. */
#define WAITING_MAX (1 << 21)

/* What is kept of an event. But for `time`, the meaning is the user's. */
struct waiter {
	int64_t time, since;
	uint32_t kind, group;
};

/* Starts as all zeros. */
struct waiting {
	struct waiting_node *nodes;
	struct waiting_bucket *buckets;
	uint32_t room, used, free;
	uint64_t serial, given_up;
};

void waiting_add(struct waiting *waiting, struct fingerprint key, struct waiter waiter);

/* Removes the latest with that key, or the oldest. Returns false if there is none. */
bool waiting_take(struct waiting *waiting, struct fingerprint key, bool oldest,
		  struct waiter *waiter);

void waiting_free(struct waiting *waiting);

#endif /* ANALYSIS_WAITING_H */
