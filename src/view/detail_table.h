/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A table of single rows on the page, such as messages or calls. A trace can have more rows than
 * fit, so the table keeps those nearest to the times in focus. It then has all rows within some
 * distance of each such time, whatever the order in which the rows came.
 */

#ifndef VIEW_DETAIL_TABLE_H
#define VIEW_DETAIL_TABLE_H

#include <pthread.h>
#include <stdatomic.h>

#include "output/format/json.h"

/*
 * Rows are kept in tiers by their distance, with sixteen tiers for each power of two. The first
 * tier has the rows that were chosen regardless of distance, such as the slowest messages.
 */
#define TIER_CHOSEN 0
#define TIERS 1024

#define FOCUS_TIMES_MAX 32

/* The times around which the page should have every detail. */
struct focus_times {
	/* In ns from the page's start, in ascending order. */
	int64_t each[FOCUS_TIMES_MAX];
	/* The length of the page, in ns. */
	int64_t span;
	size_t count;
};

/* Threads may share a table. */
struct detail_table {
	/* As for page_table_begin(). */
	const char *name, *columns;
	const struct focus_times *focus;
	size_t max_bytes;
	/* It also keeps the rows that last longest, however distant they are. */
	bool keeps_long;

	/* How many of the most distant tiers have been dropped. It may be read without the lock. */
	atomic_uint dropped;
	/* Protects the members below. */
	pthread_mutex_t lock;
	/* The size of all tiers. */
	size_t bytes;
	/* The rows of each tier as JSON, each followed by a comma. */
	struct buffer tiers[TIERS];
};

/* A row that one thread is writing. Zero-initialise before use, and free `text` in the end. */
struct detail_row {
	struct buffer text;
	struct json json;
};

/* Returns the tier of a row that lasts from `begin` to `end`, in page time. */
unsigned int detail_table_tier(const struct detail_table *detail, int64_t begin, int64_t end);

/* Whether rows of this tier are still kept. Ask before writing a row. */
static inline bool detail_table_wants(const struct detail_table *detail, unsigned int tier)
{
	return tier < TIERS - atomic_load_explicit(&detail->dropped, memory_order_relaxed);
}

/* Begins a row, and returns the writer for its values. */
struct json *detail_row_begin(struct detail_row *row);

/* Ends the row, and adds a copy of it. */
void detail_table_add(struct detail_table *detail, unsigned int tier, struct detail_row *row);

/* Trims the tables to `max_bytes` in all. What one leaves of an equal share goes to the others. */
void detail_tables_fit(struct detail_table **details, size_t count, size_t max_bytes);

/* Writes the table, and frees its rows. */
void detail_table_put(struct detail_table *detail, struct json *out);

#endif /* VIEW_DETAIL_TABLE_H */
