/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The inside of `latency`: pairs events that come in the order in which they were written. */

#ifndef ANALYSIS_PAIRING_H
#define ANALYSIS_PAIRING_H

#include "analysis/latency.h"
#include "analysis/moments.h"
#include "analysis/waiting.h"

/* What matters of an event. */
struct occurrence {
	/* The moment that it describes. */
	int64_t time;
	/* By FROM and TO: whether it is of that kind; has that side's key. */
	bool is[2], has_key[2];
	/* `by` is a field of its class. */
	bool has_group;
	/* From filter_unknown_conjuncts(). */
	uint32_t open;
	struct fingerprint keys[2];
	/* NULL if another member has read it. Its group and key are then in words already. */
	const struct ctf_event *event;
	const char *group, *key;
};

struct pairing {
	struct latency *latency;
	const struct latency_question *question;
	struct moment_fields *moments;
	struct waiting waiting;
	/* The slowest that has been dropped, with no key; or else the question's `over`. */
	struct slow_pair bar;
	struct buffer scratch, text;
};

void pairing_read(struct pairing *pairing, const struct ctf_event *event,
		  struct occurrence *occurrence);
void pairing_take(struct pairing *pairing, const struct occurrence *occurrence);

/* Each lasts until the next call of either. */
const char *pairing_group_text(struct pairing *pairing, const struct occurrence *occurrence);
const char *pairing_key_text(struct pairing *pairing, const struct occurrence *occurrence);

/* Returns the number of the group. */
uint32_t pairing_group(struct pairing *pairing, const char *name);
/* It takes the pair's key over. */
void pairing_keep(struct pairing *pairing, struct slow_pair pair);
void pairing_cut(struct pairing *pairing);

/* shuffle.c: has each event taken by the member that its key belongs to. */
void pairing_shuffle(struct pairing *pairing, struct ctf_reading *reading);

#endif /* ANALYSIS_PAIRING_H */
