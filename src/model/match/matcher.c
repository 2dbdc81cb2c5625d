/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Sorts halves by receiver. Each one's receives are decided in the order in which they come. */

#include "config.h"

#include "model/match/matcher.h"

/* For each receiver. Beyond the first, the oldest receive waits no longer. Beyond the second, all
 * is given up. */
#define RECEIVES_MAX 65536
#define PARCELS_MAX (1 << 19)
/* The same where the receiver has lost events, and so may have taken them all. */
#define DOUBTFUL_MAX 4096

/* After this, no more is to come for a receiver that has closed. */
#define AFTERMATH_NS 1000000000

void join_stray(const struct matcher *matcher, enum op_kind kind, enum unjoined_cause cause,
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
		(struct matcher){ job, clocks, emitter, .lossy = job->is_lossy,
				  .rx_ctxs = memory_zalloc(job->endpoint_count, sizeof(void *)) };
	return matcher;
}

static struct rx_ctx *open_inbox(struct matcher *matcher, uint32_t number)
{
	struct rx_ctx *rx = arena_new(&matcher->arena, struct rx_ctx);

	rx->matcher = matcher;
	rx->endpoint = matcher->job->endpoints[number];
	rx->lost_at = rx->hidden[SHORT] = rx->hidden[LONG] = NO_TIME;
	rx->closed_at = TIME_MAX;
	STAILQ_INIT(&rx->receives);
	STAILQ_INIT(&rx->labels);
	return matcher->rx_ctxs[number] = rx;
}

static struct src_queue *open_route(struct rx_ctx *rx, uint32_t from)
{
	struct matcher *matcher = rx->matcher;
	struct src_queue *source = arena_new(&matcher->arena, struct src_queue);

	source->rx = rx;
	source->from = from;
	source->sender = job_endpoint(matcher->job, from);
	if (source->sender)
		source->bound = clocks_bound(matcher->clocks, host_of(source->sender)->number,
					     host_of(rx->endpoint)->number);
	source->sender_lost_at = source->hidden[SHORT] = source->hidden[LONG] = NO_TIME;
	TAILQ_INIT(&source->unarrived);
	TAILQ_INIT(&source->requests);
	LIST_INSERT_HEAD(&rx->sources, source, link);
	hash_table_put(&matcher->sources, rx->endpoint->number, from, source);
	return source;
}

struct src_queue *route_from(struct rx_ctx *rx, uint32_t from)
{
	if (!rx->latest_route || rx->latest_route->from != from)
		rx->latest_route =
			hash_table_get(&rx->matcher->sources, rx->endpoint->number, from) ?:
				open_route(rx, from);
	return rx->latest_route;
}

static void decide(struct rx_ctx *rx, bool all)
{
	struct waiting_receive *first;

	while ((first = STAILQ_FIRST(&rx->receives)) &&
	       choice_make(rx, &first->match_event, all || rx->receive_count > RECEIVES_MAX)) {
		STAILQ_REMOVE_HEAD(&rx->receives, link);
		rx->receive_count--;
		free(first);
	}
}

static void take_receive(struct rx_ctx *rx, const struct match_event *match_event)
{
	struct waiting_receive *receive;

	if (match_event->flags & MATCH_FAILED) {
		join_stray(rx->matcher, OP_RECV, UNJOINED_LOST, match_event->receive.end);
		leftovers_doubt(rx, match_event->tag);
		return;
	}
	if (!rx->receive_count && choice_make(rx, match_event, false))
		return;
	receive = memory_resize(NULL, 1, sizeof(*receive));
	receive->match_event = *match_event;
	STAILQ_INSERT_TAIL(&rx->receives, receive, link);
	rx->receive_count++;
}

static void empty(struct rx_ctx *rx)
{
	struct src_queue *source;

	decide(rx, true);
	LIST_FOREACH(source, &rx->sources, link) {
		leftovers_tell(source);
		lanes_drop_all(source, rx->matcher->job->has_losses_midway ? UNJOINED_LOST :
									     UNJOINED_UNRECEIVED);
		lanes_free_empty(source);
		requests_free(source);
	}
	while (!LIST_EMPTY(&rx->ambiguous))
		ghosts_remove(rx, LIST_FIRST(&rx->ambiguous));
}

static void take_loss(struct rx_ctx *rx, const struct match_event *match_event)
{
	struct src_queue *source =
		match_event->src == PEER_UNSPEC ? NULL : route_from(rx, match_event->src);

	if (!source) {
		rx->whole_until = match_event->packet_time;
		decide(rx, false);
		inbox_doubt(rx);
		if (rx->msg_count > DOUBTFUL_MAX)
			empty(rx);
		return;
	}
	route_doubt(source);
	route_hide(source, SHORT, match_event->time);
	route_hide(source, LONG, match_event->time);
}

static void take_for(struct rx_ctx *rx, const struct match_event *match_event)
{
	switch (match_event->kind) {
	case MATCH_SEND:
		return lanes_take_send(route_from(rx, match_event->src), match_event);
	case MATCH_SEND_END:
		return lanes_take_send_end(route_from(rx, match_event->src), match_event);
	case MATCH_ARRIVAL:
		return lanes_take_arrival(route_from(rx, match_event->src), match_event);
	case MATCH_FURTHER_PACKET:
		return lanes_take_more(route_from(rx, match_event->src), match_event);
	case MATCH_RECV:
		return take_receive(rx, match_event);
	case MATCH_RX_LOSS:
		return take_loss(rx, match_event);
	default:
		rx->closed_at = match_event->time;
	}
}

void matcher_take(struct matcher *matcher, const struct match_event *match_event)
{
	struct rx_ctx *rx;

	matcher->now = match_event->time;
	if (match_event->dst >= matcher->job->endpoint_count) {
		matcher->lossy |= match_event->kind == MATCH_HOST_LOSS;
		if (match_event->kind == MATCH_SEND)
			join_stray(matcher, OP_SEND, UNJOINED_UNTRACED, match_event->send.begin);
		else if (match_event->kind == MATCH_RECV)
			join_stray(matcher, OP_RECV, UNJOINED_UNTRACED, match_event->receive.end);
		return;
	}
	rx = matcher->rx_ctxs[match_event->dst] ?: open_inbox(matcher, match_event->dst);
	/* Whether packets are wanted must not change when anything is decided. */
	if (match_event->kind == MATCH_PACKET)
		return labels_take(route_from(rx, match_event->src), match_event);
	take_for(rx, match_event);
	if (rx->receive_count)
		decide(rx, false);
	if (rx->msg_count > PARCELS_MAX)
		inbox_doubt(rx);
	if (rx->msg_count > PARCELS_MAX ||
	    (rx->msg_count && match_event->time - rx->closed_at > AFTERMATH_NS))
		empty(rx);
}

void matcher_close(struct matcher *matcher)
{
	for (size_t i = 0; i < matcher->job->endpoint_count; i++) {
		if (matcher->rx_ctxs[i]) {
			empty(matcher->rx_ctxs[i]);
			labels_finish(matcher->rx_ctxs[i]);
		}
	}
	hash_table_free(&matcher->sources, NULL);
	hash_table_free(&matcher->queues, NULL);
	hash_table_free(&matcher->msgs, NULL);
	hash_table_free(&matcher->ambiguous, NULL);
	hash_table_free(&matcher->labels, NULL);
	arena_free(&matcher->arena);
	free(matcher->candidates);
	free(matcher->rx_ctxs);
	free(matcher);
}
