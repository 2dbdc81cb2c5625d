/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* An endpoint's posted receives. Emits MATCH_RECV in an order in which they took their messages. */

#ifndef FABRIC_RECV_QUEUE_H
#define FABRIC_RECV_QUEUE_H

#include "model/fabric/pending_op.h"
#include "model/match/event.h"

/* Queues a receive that has just been posted. */
void recv_queue_add(struct pending_op *recv);

/* Queues a receive just before `next`, which has the same peer. */
void recv_queue_add_before(struct pending_op *recv, struct pending_op *next);

/*
 * For a queued receive that has completed, or that will take no message. Emits and dequeues it,
 * unless it must wait for an earlier one. Then does the same for those that waited for it.
 */
void recv_queue_resolve(struct pending_op *recv);

/* Emits MATCH_RECV at once, for a receive that is not queued. Returns the event. */
struct match_event *recv_queue_emit(const struct pending_op *recv);

/* Bounds the number of waiting receives. Call it after each completion. */
void recv_queue_limit_waiters(struct ep_state *ep);

/* Empties the queue. The receives that have completed are emitted, with MATCH_UNORDERED. */
void recv_queue_flush(struct ep_state *ep);

/*
 * Messages may have come, or been taken, without the trace showing which. Emits MATCH_RX_LOSS and
 * flushes the queue, both for the endpoint and for the first endpoint on its CQ.
 */
void recv_queue_report_loss(struct ep_state *ep);

#endif /* FABRIC_RECV_QUEUE_H */
