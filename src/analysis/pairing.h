/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Pairs the events of `latency`, which must come in the order in which they were written. */

#ifndef ANALYSIS_PAIRING_H
#define ANALYSIS_PAIRING_H

#include "analysis/event_time.h"
#include "analysis/latency_types.h"
#include "analysis/pending_events.h"

/* What pairing needs to know of one event. */
struct pairing_entry {
	/* From event_time_of(). */
	int64_t time;
	/* By FROM and TO: the event is of that side's classes. */
	bool is[2];
	/* By FROM and TO: the event has all fields of that side's key. */
	bool has_key[2];
	/* Its class has the field that the query groups by. */
	bool has_group;
	/* From filter_unknown_conjuncts(). */
	uint32_t unknown_conjuncts;
	struct fingerprint keys[2];
	/* NULL if it came through pairing_exchange.c. */
	const struct ctf_event *event;
	/* In that case: its group and its key, as text. */
	const char *group, *key;
};

struct pairing {
	struct latency *latency;
	const struct latency_query *query;
	struct event_time_fields *time_fields;
	struct pending_events pending;
	/*
	 * A pair must be at least this slow to be kept. It is the slowest that was dropped, or else
	 * the query's `over`. Its key is not valid.
	 */
	struct slow_pair cutoff;
	struct buffer scratch, text;
};

/* Fills in `entry`, for pairing_add(). */
void pairing_read(struct pairing *pairing, const struct ctf_event *event,
		  struct pairing_entry *entry);
void pairing_add(struct pairing *pairing, const struct pairing_entry *entry);

/* Each result is valid until the next call of either function. */
const char *pairing_group_text(struct pairing *pairing, const struct pairing_entry *entry);
const char *pairing_key_text(struct pairing *pairing, const struct pairing_entry *entry);

/* Returns the group's index in latency.groups, and adds the group if it is new. */
uint32_t pairing_group(struct pairing *pairing, const char *name);
/* Adds a pair to the slowest, and takes ownership of its key. */
void pairing_keep_slow(struct pairing *pairing, struct slow_pair pair);
/* Sorts the slowest pairs, and drops all but the query's `keep`. */
void pairing_trim(struct pairing *pairing);

#endif /* ANALYSIS_PAIRING_H */
