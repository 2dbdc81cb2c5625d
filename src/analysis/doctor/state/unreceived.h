/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Finds why each message that no receive took is still outstanding. */

#ifndef DOCTOR_STATE_UNRECEIVED_H
#define DOCTOR_STATE_UNRECEIVED_H

#include "analysis/doctor/state/rank_state.h"

/* How a message differs from a receive. Of two masks, the smaller is the nearer miss. */
enum {
	DIFFERS_IN_TAG = 1,
	DIFFERS_IN_SENDER = 2,
	/* Only one of the two is tagged, or belongs to a collective. */
	DIFFERS_IN_KIND = 4,
};

struct unreceived {
	const struct unreceived_msg *msg;
	/* NULL if the sender is not in the trace. */
	const struct rank_state *sender;
	const struct rank_state *receiver;
	/* The pending receive that fits best, or NULL. */
	const struct wait_edge *nearest;
	/* DIFFERS_IN_*, between the message and `nearest`. */
	unsigned int differences;
	/* When it arrived, or else when it was sent. */
	int64_t time;
	/* From `time` to its receiver's end. */
	int64_t age;
	/* The trace would show its packets. */
	bool shows_packets;
	/* The side that has stopped polling, although the message needs it to. Or NULL. */
	const struct rank_state *not_polling;
	/* Only if in transit: the message seems to be lost in the network. */
	bool is_undelivered;
	/* Only if unmatched: the receiver is stuck on `nearest`, which was meant for it. */
	bool is_near_miss;
};

/* The unreceived messages of one endpoint. Beyond a limit, further ones are only counted. */
struct unreceived_queue {
	/* Those that have not arrived, or whose matching receive has not completed. */
	struct unreceived *in_transit;
	size_t in_transit_count;
	/* Those that have arrived, and that match no receive. */
	struct unreceived *unmatched;
	size_t unmatched_count;
	/* `unmatched_count`, plus those beyond the limit. */
	size_t total_unmatched;
};

static inline bool has_matching_recv(const struct unreceived *unreceived)
{
	return unreceived->nearest && !unreceived->differences;
}

/* Also sets `near_miss`, and the `stop_cause` of a rank whose message is undelivered. */
void unreceived_derive(struct job_state *state);

#endif /* DOCTOR_STATE_UNRECEIVED_H */
