/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* For `path --key`: times each step from one event to the next with the same key. */

#ifndef ANALYSIS_PATH_STEPS_H
#define ANALYSIS_PATH_STEPS_H

#include "analysis/key.h"
#include "base/histogram.h"
#include "base/map.h"
#include "filter/filter.h"

/* The most kinds of step, which are pairs of event names, that are measured. */
#define PATH_STEPS_MAX 4096

struct path_step {
	/* The events' names. */
	const char *from, *to;
	struct histogram durations;
	/* The sum of the times from each message's first event to the end of this step. */
	__int128 offset_sum;
};

struct path_steps {
	uint64_t messages;
	/* How many messages were forgotten at PENDING_EVENTS_MAX. */
	uint64_t evicted;
	/* How many steps were left out, because they were of a kind beyond PATH_STEPS_MAX. */
	uint64_t left_out;
	/* In the order in which they come in a message, on average. */
	struct path_step *each;
	size_t count;
	struct names names;
};

/*
 * `starts` is by class index, and marks the events that start a message. If it is NULL, a key's
 * first event starts a message, and so does each later event with that name and key.
 */
void path_steps_measure(struct path_steps *steps, struct ctf_reading *reading,
			const struct filter *filter, const struct key *key, const bool *starts);
void path_steps_free(struct path_steps *steps);

#endif /* ANALYSIS_PATH_STEPS_H */
