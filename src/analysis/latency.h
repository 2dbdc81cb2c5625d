/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* For `latency`: times the way from one kind of event to another with the same key. */

#ifndef ANALYSIS_LATENCY_H
#define ANALYSIS_LATENCY_H

#include "analysis/key.h"
#include "base/histogram.h"
#include "base/map.h"
#include "filter/filter.h"

enum {
	FROM,
	TO
};

/* Further values share one group. */
#define LATENCY_GROUPS_MAX 4096

/* For `over`: every pair takes longer. */
#define LATENCY_ANY INT64_MIN

struct latency_query {
	/* By class index, for FROM and TO. The reading must want them all. */
	const bool *classes[2];
	const struct key *key;
	/* A pair counts if each part of this passes on a side, and fails on neither. */
	const struct filter *filter;
	/* NULL, or what to group by: in the first event if that has it. */
	const struct field_ref *by;
	/* Where several wait with one key. */
	bool oldest_first;
	/* How many of the slowest to keep, of those that take longer than `over`. */
	size_t keep;
	int64_t over;
	/* Puts a value into words, for the name of a group or a pair. */
	void (*describe)(const struct ctf_value *value, struct buffer *out);
};

struct slow_pair {
	int64_t from, duration;
	/* The key's values. */
	char *key;
	size_t group;
};

struct latency {
	struct histogram all;
	uint64_t unmatched[2], over_count;
	/* Of the unmatched first events, those that were given up; see PENDING_EVENTS_MAX. */
	uint64_t evicted;
	struct names groups;
	struct histogram *by_group;
	/* Slowest first. */
	struct slow_pair *slowest;
	size_t slow_count;
};

/* In a team, the leader gets the result. */
void latency_measure(struct latency *latency, struct ctf_reading *reading,
		     const struct latency_query *query);
void latency_free(struct latency *latency);

#endif /* ANALYSIS_LATENCY_H */
