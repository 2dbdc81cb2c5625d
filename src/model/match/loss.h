/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Records what lost events leave unknown. After a loss, a tag queue can be wrong in two ways: it
 * may lack messages, and it may hold messages that an unseen receive has taken. So the loss
 * invalidates the queue, by starting a new epoch, until resync.c proves the queue right again.
 * Of the missing messages, all that is kept is a time by which they had been delivered.
 */

#ifndef MATCH_LOSS_H
#define MATCH_LOSS_H

#include <sys/param.h>

#include "model/match/state.h"

/* Invalidates all tag queues of one source. */
void loss_invalidate_source(struct src_queue *source);

/* Invalidates the tag queues of all sources, and removes the ambiguous sets. */
void loss_invalidate_rx(struct rx_ctx *rx);

/* Records that the source's queues may lack a message which had been delivered by `time`. */
static inline void loss_add_missing(struct src_queue *source, enum size_class class, int64_t time)
{
	int64_t *of_source = source->loss.missing_until, *of_rx = source->rx->loss.missing_until;

	of_source[class] = MAX(of_source[class], time);
	of_rx[class] = MAX(of_rx[class], time);
}

/* Drops a message that some receive may still take, and records it as missing. */
void loss_forget_msg(struct pending_msg *msg);

/*
 * Whether the trace may lack a send that was delivered within `span`, although the sender's events
 * have shown no loss yet. `source` is NULL for any sender.
 */
bool loss_may_hide_send(const struct rx_ctx *rx, const struct src_queue *source, struct span span);

#endif /* MATCH_LOSS_H */
