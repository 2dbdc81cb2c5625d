/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The inside of `latency`: pairs events that come in the order in which they were written. */

#ifndef ANALYSIS_PAIRING_H
#define ANALYSIS_PAIRING_H

#include "analysis/event_time.h"
#include "analysis/latency_types.h"
#include "analysis/pending_events.h"

/* What matters of an event. */
struct pairing_entry {
	/* The moment that it describes. */
	int64_t time;
	/* By FROM and TO: whether it is of that kind; has that side's key. */
	bool is[2], has_key[2];
	/* `by` is a field of its class. */
	bool has_group;
	/* From filter_unknown_conjuncts(). */
	uint32_t unknown_conjuncts;
	struct fingerprint keys[2];
	/* NULL if another member has read it. Its group and key are then in words already. */
	const struct ctf_event *event;
	const char *group, *key;
};

struct pairing {
	struct latency *latency;
	const struct latency_query *query;
	struct event_time_fields *time_fields;
	struct pending_events pending;
	/* The slowest that has been dropped, with no key; or else the question's `over`. */
	struct slow_pair cutoff;
	struct buffer scratch, text;
};

void pairing_read(struct pairing *pairing, const struct ctf_event *event,
		  struct pairing_entry *entry);
void pairing_add(struct pairing *pairing, const struct pairing_entry *entry);

/* Each lasts until the next call of either. */
const char *pairing_group_text(struct pairing *pairing, const struct pairing_entry *entry);
const char *pairing_key_text(struct pairing *pairing, const struct pairing_entry *entry);

/* Returns the number of the group. */
uint32_t pairing_group(struct pairing *pairing, const char *name);
/* It takes the pair's key over. */
void pairing_keep_slow(struct pairing *pairing, struct slow_pair pair);
void pairing_trim(struct pairing *pairing);

#endif /* ANALYSIS_PAIRING_H */
