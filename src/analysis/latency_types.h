/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What `latency` is asked, and its result. latency.h runs the analysis. */

#ifndef ANALYSIS_LATENCY_TYPES_H
#define ANALYSIS_LATENCY_TYPES_H

#include "analysis/key.h"
#include "base/histogram.h"
#include "base/map.h"
#include "filter/filter.h"

/* The two sides of a pair: the events of --from and of --to. */
enum {
	FROM,
	TO
};

/* All further values of --by share one group. */
#define LATENCY_GROUPS_MAX 4096

/* The value of `over` that every pair exceeds. */
#define LATENCY_ANY INT64_MIN

struct latency_query {
	/*
	 * For each side, by class index: the class is on that side. The reading must want them all.
	 */
	const bool *classes[2];
	const struct key *key;
	/* A pair counts if each conjunct is true for one of its events, and false for neither. */
	const struct filter *filter;
	/* The field to group by, or NULL. It comes from the first event, if that has it. */
	const struct field_ref *by;
	/* If several first events have one key, the oldest is paired, and not the latest. */
	bool oldest_first;
	/* How many of the slowest pairs to keep. */
	size_t keep;
	/* Only the pairs that take longer than this are kept, in ns. */
	int64_t over;
	/* Prints a value, for the name of a group or the key of a pair. */
	void (*describe)(const struct ctf_value *value, struct buffer *out);
};

struct slow_pair {
	/* The time of the first event, and the time until the second, in ns. */
	int64_t from, duration;
	/* The values of the key, as text. The pair owns it. */
	char *key;
	/* An index into latency.groups, if the query has `by`. */
	size_t group;
};

struct latency {
	/* The times of all pairs. */
	struct histogram all;
	/* For each side: how many events are in no pair. */
	uint64_t unmatched[2];
	/* How many pairs took longer than the query's `over`. */
	uint64_t over_count;
	/* How many of the unmatched first events were dropped at PENDING_EVENTS_MAX. */
	uint64_t evicted;
	/* The values of the query's `by`, and the times of each. */
	struct names groups;
	struct histogram *by_group;
	/* The slowest first. */
	struct slow_pair *slowest;
	size_t slow_count;
};

#endif /* ANALYSIS_LATENCY_TYPES_H */
