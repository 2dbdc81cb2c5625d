/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The rows of one kind of detail. It keeps those nearest to the moments of interest, as many as
 * fit, and so has all within some distance of each. That does not depend on the order in which they
 * come.
 */

#ifndef VIEW_DETAIL_TABLE_H
#define VIEW_DETAIL_TABLE_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "base/buffer.h"

/* Rows go by tiers of distance, sixteen for each power of two. The first has chosen ones. */
#define TIER_CHOSEN 0
#define TIERS 1024

#define FOCUS_TIMES_MAX 32

/* In order, in ns from the page's beginning. */
struct focus_times {
	int64_t each[FOCUS_TIMES_MAX], span;
	size_t count;
};

/* Set the first five. Threads may share it. */
struct detail_table {
	const char *name, *columns;
	const struct focus_times *focus;
	size_t max_bytes;
	/* It also keeps the longest rows, however far they are. */
	bool keeps_long;

	/* So many of the farthest tiers are left out. */
	atomic_uint dropped;
	pthread_mutex_t lock;
	size_t bytes;
	struct buffer tiers[TIERS];
};

unsigned int detail_table_tier(const struct detail_table *detail, int64_t begin, int64_t end);

static inline bool detail_table_wants(const struct detail_table *detail, unsigned int tier)
{
	return tier < TIERS - atomic_load_explicit(&detail->dropped, memory_order_relaxed);
}

/* Empties `row`. */
void detail_table_add(struct detail_table *detail, unsigned int tier, struct buffer *row);

/* Cuts them to `room` together. What one does not need of an equal share goes to the others. */
void detail_tables_fit(struct detail_table **details, size_t count, size_t max_bytes);

/* Frees its rows. */
void detail_table_put(struct detail_table *detail, struct buffer *out);

#endif /* VIEW_DETAIL_TABLE_H */
