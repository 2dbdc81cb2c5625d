/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Holds a message that no receive has completed with against its receiver's posted ones. */

#ifndef DOCTOR_UNRECEIVED_H
#define DOCTOR_UNRECEIVED_H

#include "analysis/doctor/findings.h"
#include "analysis/doctor/phrases.h"

enum {
	DIFFERS_IN_TAG = 1,
	DIFFERS_IN_SENDER = 2,
	/* One is tagged and the other is not; or only one is of an MPI collective. */
	DIFFERS_IN_KIND = 4,
};

struct unreceived {
	const struct unreceived_msg *unreceived;
	/* `sender` is NULL for a stranger. */
	struct rank_state *sender, *receiver;
	/* The posted receive that fits best, or NULL, and how it does not. */
	const struct wait_edge *nearest;
	unsigned int differences;
	/* When it arrived, or else when it was sent; and from then to its receiver's end. */
	int64_t time, age;
	/* The trace would show its packets. */
	bool is_visible;
};

/* "a message of 64 B with tag 41". */
struct phrase letter_phrase(const struct unreceived *letter);

static inline bool is_matched(const struct unreceived *letter)
{
	return letter->nearest && !letter->differences;
}

/* For one that has arrived, and fits no receive. `count` is of all such at that endpoint. */
void examine_unmatched(struct doctor *doctor, const struct unreceived *letter, size_t count);

/* Each looks for why one is still on its way. The first returns whether a side does not poll. */
bool examine_unpolled(struct doctor *doctor, const struct unreceived *letter);
void examine_undelivered(struct doctor *doctor, const struct unreceived *letter);

/* For reads, writes and atomics, which leave no such message, and for all that counters show. */
void examine_unserved(struct doctor *doctor, struct rank_state *subject);

#endif /* DOCTOR_UNRECEIVED_H */
