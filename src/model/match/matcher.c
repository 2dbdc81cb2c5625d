/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Passes each event to the state of its receiving endpoint, and limits how large that grows. */

#include "config.h"

#include "model/match/matcher.h"

#include <stdlib.h>

#include "model/match/ambiguous.h"
#include "model/match/loss.h"
#include "model/match/msg_events.h"
#include "model/match/packet_ids.h"
#include "model/match/queues.h"
#include "model/match/receive.h"
#include "model/match/unjoined.h"
#include "model/match/unreceived.h"
#include "model/match/write_packets.h"

/* If a receiver has more pending messages than this, all of them are given up as lost. */
#define PENDING_MAX (1 << 19)
/* The same limit at a gap in the receiver's events, during which it may have taken them all. */
#define PENDING_AFTER_LOSS_MAX 4096

/* How long a closed endpoint's messages are kept, for events of senders that are still to come. */
#define CLOSE_LINGER_NS 1000000000

struct matcher *matcher_open(const struct job *job, const struct clocks *clocks,
			     const struct emitter *emitter)
{
	struct matcher *matcher = memory_zalloc(1, sizeof(*matcher));

	*matcher =
		(struct matcher){ job,
				  clocks,
				  emitter,
				  .is_lossy = job->is_lossy,
				  .has_unplaced_losses = job->is_lossy && job->has_unplaced_losses,
				  .rx_ctxs = memory_zalloc(job->endpoint_count, sizeof(void *)) };
	return matcher;
}

static struct rx_ctx *rx_ctx_open(struct matcher *matcher, uint32_t number)
{
	struct rx_ctx *rx = arena_new(&matcher->arena, struct rx_ctx);

	rx->matcher = matcher;
	rx->endpoint = matcher->job->endpoints[number];
	rx->closed_at = TIME_MAX;
	rx->loss.invalidated_at = rx->loss.unjoined_at = NO_TIME;
	if (matcher->job->is_lossy)
		rx->loss.gaps = sender_gaps_find(matcher->clocks, host_of(rx->endpoint), true,
						 &matcher->arena);
	rx->loss.missing_until[SIZE_SHORT] = rx->loss.missing_until[SIZE_LONG] = NO_TIME;
	STAILQ_INIT(&rx->deferred.list);
	STAILQ_INIT(&rx->id_entries.list);
	return matcher->rx_ctxs[number] = rx;
}

/* Drops all of the source's messages. Those from before a loss count as lost, whatever `cause`. */
static void drop_msgs(struct src_queue *source, enum unjoined_cause cause)
{
	for (struct tag_queue *queue = LIST_FIRST(&source->queues), *next_queue; queue;
	     queue = next_queue) {
		next_queue = LIST_NEXT(queue, link);
		for (struct pending_msg *msg = TAILQ_FIRST(&queue->msgs), *next; msg; msg = next) {
			next = TAILQ_NEXT(msg, link);
			if (msg->epoch != src_epoch(source))
				loss_forget_msg(msg);
			else
				msg_drop(msg, cause);
		}
	}
	for (struct pending_msg *msg = TAILQ_FIRST(&source->in_flight), *next; msg; msg = next) {
		next = TAILQ_NEXT(msg, link);
		msg_drop(msg, cause);
	}
}

/* Decides all deferred receives, and reports and frees all messages that remain. */
static void rx_ctx_flush(struct rx_ctx *rx)
{
	enum unjoined_cause cause =
		rx->matcher->job->has_losses_midway ? UNJOINED_LOST : UNJOINED_UNRECEIVED;
	struct src_queue *source;

	receive_retry_deferred(rx, true);
	LIST_FOREACH(source, &rx->sources, link) {
		unreceived_report(source);
		drop_msgs(source, cause);
		src_free_empty_queues(source);
		write_packets_free(source);
	}
	while (!LIST_EMPTY(&rx->ambiguous))
		ambiguous_remove(rx, LIST_FIRST(&rx->ambiguous));
}

static void on_rx_loss(struct rx_ctx *rx, const struct match_event *event)
{
	if (event->src != PEER_UNSPEC) {
		struct src_queue *source = src_queue_get(rx, event->src);

		loss_invalidate_source(source);
		loss_add_missing(source, SIZE_SHORT, event->time);
		loss_add_missing(source, SIZE_LONG, event->time);
		return;
	}
	/* Receives that completed before the gap can still use the queues as they are. */
	rx->deferred.arrivals_complete_until = event->packet_time;
	receive_retry_deferred(rx, false);
	loss_invalidate_rx(rx);
	if (rx->msg_count > PENDING_AFTER_LOSS_MAX)
		rx_ctx_flush(rx);
}

static void dispatch(struct rx_ctx *rx, const struct match_event *event)
{
	switch (event->kind) {
	case MATCH_SEND:
		return msg_on_send(src_queue_get(rx, event->src), event);
	case MATCH_SEND_END:
		return msg_on_send_end(src_queue_get(rx, event->src), event);
	case MATCH_ARRIVAL:
		return msg_on_arrival(src_queue_get(rx, event->src), event);
	case MATCH_FURTHER_PACKET:
		return msg_on_further_packet(src_queue_get(rx, event->src), event);
	case MATCH_RECV:
		return receive_handle(rx, event);
	case MATCH_RX_LOSS:
		return on_rx_loss(rx, event);
	case MATCH_CLOSED:
		rx->closed_at = event->time;
	}
}

void matcher_take(struct matcher *matcher, const struct match_event *event)
{
	struct rx_ctx *rx;

	matcher->now = event->time;
	/* The event is a broadcast, or its receiver is not in the trace. */
	if (event->dst >= matcher->job->endpoint_count) {
		if (event->kind == MATCH_HOST_LOSS)
			matcher->is_lossy = matcher->has_unplaced_losses = true;
		if (event->kind == MATCH_SEND || event->kind == MATCH_RECV)
			unjoined_report(matcher, event, UNJOINED_UNTRACED);
		return;
	}
	rx = matcher->rx_ctxs[event->dst] ?: rx_ctx_open(matcher, event->dst);
	/* A packet triggers no decision, so no join depends on whether a sink wants packets. */
	if (event->kind == MATCH_PACKET)
		return packet_ids_on_packet(src_queue_get(rx, event->src), event);
	dispatch(rx, event);
	if (rx->deferred.count)
		receive_retry_deferred(rx, false);
	if (rx->msg_count > PENDING_MAX) {
		loss_invalidate_rx(rx);
		rx_ctx_flush(rx);
	} else if (rx->msg_count && event->time - rx->closed_at > CLOSE_LINGER_NS) {
		rx_ctx_flush(rx);
	}
}

void matcher_close(struct matcher *matcher)
{
	for (size_t i = 0; i < matcher->job->endpoint_count; i++) {
		if (matcher->rx_ctxs[i]) {
			rx_ctx_flush(matcher->rx_ctxs[i]);
			packet_ids_flush(matcher->rx_ctxs[i]);
		}
	}
	hash_table_free(&matcher->sources, NULL);
	hash_table_free(&matcher->queues, NULL);
	hash_table_free(&matcher->msgs, NULL);
	hash_table_free(&matcher->ambiguous, NULL);
	hash_table_free(&matcher->id_entries, NULL);
	arena_free(&matcher->arena);
	free(matcher->candidates);
	free(matcher->rx_ctxs);
	free(matcher);
}
