/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Sorts halves by receiver. Each one's receives are decided in the order in which they come. */

#include "config.h"

#include "model/match/matcher.h"

/* For each receiver. Beyond the first, the oldest receive waits no longer. Beyond the second, all
 * is given up. */
#define DEFERRED_MAX 65536
#define PENDING_MAX (1 << 19)
/* The same where the receiver has lost events, and so may have taken them all. */
#define PENDING_AFTER_LOSS_MAX 4096

/* After this, no more is to come for a receiver that has closed. */
#define CLOSE_LINGER_NS 1000000000

void unjoined_report(const struct matcher *matcher, enum op_kind kind, enum unjoined_cause cause,
		     int64_t time)
{
	const struct emitter *emitter = matcher->emitter;

	if (emitter->wants.unjoined && emitter_in_range(emitter, time))
		emit_unjoined(emitter, &(struct unjoined_op){ kind, cause, time });
}

struct matcher *matcher_open(const struct job *job, const struct clocks *clocks,
			     const struct emitter *emitter)
{
	struct matcher *matcher = memory_zalloc(1, sizeof(*matcher));

	*matcher =
		(struct matcher){ job, clocks, emitter, .is_lossy = job->is_lossy,
				  .rx_ctxs = memory_zalloc(job->endpoint_count, sizeof(void *)) };
	return matcher;
}

static struct rx_ctx *rx_ctx_open(struct matcher *matcher, uint32_t number)
{
	struct rx_ctx *rx = arena_new(&matcher->arena, struct rx_ctx);

	rx->matcher = matcher;
	rx->endpoint = matcher->job->endpoints[number];
	rx->invalidated_at = rx->missing_until[SIZE_SHORT] = rx->missing_until[SIZE_LONG] = NO_TIME;
	rx->closed_at = TIME_MAX;
	STAILQ_INIT(&rx->deferred);
	STAILQ_INIT(&rx->id_entries);
	return matcher->rx_ctxs[number] = rx;
}

static struct src_queue *src_queue_open(struct rx_ctx *rx, uint32_t peer)
{
	struct matcher *matcher = rx->matcher;
	struct src_queue *source = arena_new(&matcher->arena, struct src_queue);

	source->rx = rx;
	source->peer = peer;
	source->sender = job_endpoint(matcher->job, peer);
	if (source->sender)
		source->clock_bound = clocks_bound(matcher->clocks, host_of(source->sender)->number,
						   host_of(rx->endpoint)->number);
	source->sender_lost_at = source->missing_until[SIZE_SHORT] =
		source->missing_until[SIZE_LONG] = NO_TIME;
	TAILQ_INIT(&source->in_flight);
	TAILQ_INIT(&source->write_packets);
	LIST_INSERT_HEAD(&rx->sources, source, link);
	hash_table_put(&matcher->sources, rx->endpoint->number, peer, source);
	return source;
}

struct src_queue *src_queue_get(struct rx_ctx *rx, uint32_t peer)
{
	if (!rx->last_source || rx->last_source->peer != peer)
		rx->last_source =
			hash_table_get(&rx->matcher->sources, rx->endpoint->number, peer) ?:
				src_queue_open(rx, peer);
	return rx->last_source;
}

static void receive_retry_deferred(struct rx_ctx *rx, bool all)
{
	struct deferred_recv *first;

	while ((first = STAILQ_FIRST(&rx->deferred)) &&
	       try_match(rx, &first->match_event, all || rx->deferred_count > DEFERRED_MAX)) {
		STAILQ_REMOVE_HEAD(&rx->deferred, link);
		rx->deferred_count--;
		free(first);
	}
}

static void receive_handle(struct rx_ctx *rx, const struct match_event *match_event)
{
	struct deferred_recv *receive;

	if (match_event->flags & MATCH_FAILED) {
		unjoined_report(rx->matcher, OP_RECV, UNJOINED_LOST, match_event->receive.end);
		unreceived_discount(rx, match_event->tag);
		return;
	}
	if (!rx->deferred_count && try_match(rx, match_event, false))
		return;
	receive = memory_resize(NULL, 1, sizeof(*receive));
	receive->match_event = *match_event;
	STAILQ_INSERT_TAIL(&rx->deferred, receive, link);
	rx->deferred_count++;
}

static void rx_ctx_flush(struct rx_ctx *rx)
{
	struct src_queue *source;

	receive_retry_deferred(rx, true);
	LIST_FOREACH(source, &rx->sources, link) {
		unreceived_report(source);
		drop_msgs(source, rx->matcher->job->has_losses_midway ? UNJOINED_LOST :
									UNJOINED_UNRECEIVED);
		src_free_empty_queues(source);
		write_packets_free(source);
	}
	while (!LIST_EMPTY(&rx->ambiguous))
		ambiguous_remove(rx, LIST_FIRST(&rx->ambiguous));
}

static void on_rx_loss(struct rx_ctx *rx, const struct match_event *match_event)
{
	struct src_queue *source =
		match_event->src == PEER_UNSPEC ? NULL : src_queue_get(rx, match_event->src);

	if (!source) {
		rx->arrivals_complete_until = match_event->packet_time;
		receive_retry_deferred(rx, false);
		loss_invalidate_rx(rx);
		if (rx->msg_count > PENDING_AFTER_LOSS_MAX)
			rx_ctx_flush(rx);
		return;
	}
	loss_invalidate_source(source);
	loss_add_missing(source, SIZE_SHORT, match_event->time);
	loss_add_missing(source, SIZE_LONG, match_event->time);
}

static void dispatch(struct rx_ctx *rx, const struct match_event *match_event)
{
	switch (match_event->kind) {
	case MATCH_SEND:
		return msg_on_send(src_queue_get(rx, match_event->src), match_event);
	case MATCH_SEND_END:
		return msg_on_send_end(src_queue_get(rx, match_event->src), match_event);
	case MATCH_ARRIVAL:
		return msg_on_arrival(src_queue_get(rx, match_event->src), match_event);
	case MATCH_FURTHER_PACKET:
		return msg_on_further_packet(src_queue_get(rx, match_event->src), match_event);
	case MATCH_RECV:
		return receive_handle(rx, match_event);
	case MATCH_RX_LOSS:
		return on_rx_loss(rx, match_event);
	default:
		rx->closed_at = match_event->time;
	}
}

void matcher_take(struct matcher *matcher, const struct match_event *match_event)
{
	struct rx_ctx *rx;

	matcher->now = match_event->time;
	if (match_event->dst >= matcher->job->endpoint_count) {
		matcher->is_lossy |= match_event->kind == MATCH_HOST_LOSS;
		if (match_event->kind == MATCH_SEND)
			unjoined_report(matcher, OP_SEND, UNJOINED_UNTRACED,
					match_event->send.begin);
		else if (match_event->kind == MATCH_RECV)
			unjoined_report(matcher, OP_RECV, UNJOINED_UNTRACED,
					match_event->receive.end);
		return;
	}
	rx = matcher->rx_ctxs[match_event->dst] ?: rx_ctx_open(matcher, match_event->dst);
	/* Whether packets are wanted must not change when anything is decided. */
	if (match_event->kind == MATCH_PACKET)
		return packet_ids_on_packet(src_queue_get(rx, match_event->src), match_event);
	dispatch(rx, match_event);
	if (rx->deferred_count)
		receive_retry_deferred(rx, false);
	if (rx->msg_count > PENDING_MAX)
		loss_invalidate_rx(rx);
	if (rx->msg_count > PENDING_MAX ||
	    (rx->msg_count && match_event->time - rx->closed_at > CLOSE_LINGER_NS))
		rx_ctx_flush(rx);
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
