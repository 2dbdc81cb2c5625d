/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Counts messages that cannot be told apart. If a receive may have taken any of several messages,
 * all of them leave their queues for an ambiguous set. Each later receive that fits the set is
 * ambiguous too. Once there have been as many receives as messages, the queues are exact again.
 */

#ifndef MATCH_AMBIGUOUS_H
#define MATCH_AMBIGUOUS_H

#include "model/match/state.h"

/* A receiver has at most one set for each kind of traffic and tag, and on efa-direct for each data.
 */
struct ambiguous_set {
	/* In the receiver's `ambiguous`. */
	LIST_ENTRY(ambiguous_set) link;
	/* With `traffic`, its key in matcher.ambiguous. */
	uint64_t tag;
	/* The length of all its messages, or NO_SIZE if that differs or is unknown. */
	uint64_t len;
	/* If `has_data`, the immediate data of all its messages. */
	uint64_t data;
	/* How many of its messages no receive has taken yet. */
	uint64_t count;
	/* The latest msg_delivered_by() of its messages. */
	int64_t delivered_by;
	uint8_t traffic;
	bool has_data;
};

/* The slow path of ambiguous_find(). */
struct ambiguous_set *ambiguous_lookup(const struct rx_ctx *rx, const struct match_event *receive);

/* Returns the set from which the receive may have taken its message, or NULL. */
static inline struct ambiguous_set *ambiguous_find(const struct rx_ctx *rx,
						   const struct match_event *receive)
{
	return LIST_EMPTY(&rx->ambiguous) ? NULL : ambiguous_lookup(rx, receive);
}

/*
 * The receive took one of matcher.candidates, or a message of the set. Moves the candidates into
 * the set, and reports their sends and the receive as unjoined.
 */
void ambiguous_add_recv(struct rx_ctx *rx, const struct match_event *receive);

void ambiguous_remove(struct rx_ctx *rx, struct ambiguous_set *set);

#endif /* MATCH_AMBIGUOUS_H */
