/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Chooses the method for each receive: by msg_id if the event has one, by order while the queues
 * are in sync, and otherwise by time. try_match() and each match_*() return false if the receive
 * must be deferred.
 */

#include "config.h"

#include "model/match/receive.h"

#include <stdlib.h>

#include "model/match/ambiguous.h"
#include "model/match/delivery.h"
#include "model/match/loss.h"
#include "model/match/queues.h"
#include "model/match/resync.h"
#include "model/match/tag_match.h"
#include "model/match/unjoined.h"
#include "model/match/unreceived.h"
#include "model/runtime/runtimes.h"

/* If a receiver has more deferred receives than this, the oldest is decided at once. */
#define DEFERRED_MAX 65536

struct deferred_recv {
	STAILQ_ENTRY(deferred_recv) link;
	struct match_event event;
};

/*
 * Some runtimes, such as Open MPI, send the sender's rank as immediate data. That gives the source
 * of a receive from FI_ADDR_UNSPEC. Returns NULL unless the head of that source's queue agrees.
 */
static struct src_queue *source_by_rank(const struct rx_ctx *rx, const struct match_event *receive)
{
	struct src_queue *source;

	if (!runtime_of(process_of(rx->endpoint))->sends_rank_as_data ||
	    receive->traffic != TRAFFIC_TAGGED || !(receive->flags & MATCH_HAS_DATA))
		return NULL;
	LIST_FOREACH(source, &rx->active, active_link) {
		const struct pending_msg *head;

		if (!source->sender || (uint64_t)process_of(source->sender)->rank != receive->data)
			continue;
		head = tag_queue_head(tag_queue_find(source, receive->traffic, receive->tag));
		if (head && head->has_send && head->send.flags & MATCH_HAS_DATA &&
		    head->send.data == receive->data)
			return source;
	}
	return NULL;
}

/* Whether the source's messages with one tag are just those in `queue`, which may be NULL. */
static bool is_in_sync(const struct src_queue *source, const struct tag_queue *queue)
{
	return !src_epoch(source) || (queue && queue->synced_epoch == src_epoch(source));
}

/* libfabric's own tracepoints give a receive the msg_id of its message. */
static bool match_by_msg_id(const struct recv_search *search)
{
	const struct match_event *receive = search->receive;
	struct pending_msg *msg = msg_find_by_id(search->source, receive->msg_id);

	if (msg && msg->has_send && msg->send.len == receive->len &&
	    msg_was_available(msg, receive)) {
		search_join(search, msg);
		return true;
	}
	if (search->source->sender && search_may_defer(search, NULL, LONG_DEFER_NS))
		return false;
	search_fail(search);
	return true;
}

/* Whether the trace may lack any send up to the receive's completion. Also sets `may_lack_sends`.
 */
static bool follows_gap(struct recv_search *search)
{
	const struct match_event *receive = search->receive;
	struct span delivery = { receive->receive.cq_empty_at, receive->receive.end };

	if (!loss_may_hide_send(search->rx, search->source, (struct span){ 0, delivery.end }))
		return false;
	if (!is_taken_on_arrival(search->rx, receive))
		delivery.begin = MIN(delivery.begin, receive->receive.begin);
	search->may_lack_sends = loss_may_hide_send(search->rx, search->source, delivery);
	return true;
}

static bool match_from_source(struct recv_search *search)
{
	const struct match_event *receive = search->receive;
	const struct tag_queue *queue =
		tag_queue_find(search->source, receive->traffic, receive->tag);
	struct pending_msg *head = tag_queue_head(queue);
	bool in_sync = is_in_sync(search->source, queue);
	bool head_is_next =
		in_sync && head && !(receive->flags & MATCH_ANY_ORDER && !head->has_arrival) &&
		!msg_is_unordered(head, receive) && !ambiguous_find(search->rx, receive);

	/* The common case needs no list of candidates. */
	if (head_is_next && head->has_send && msg_fits(head, receive) &&
	    msg_was_available(head, receive)) {
		search_join(search, head);
		return true;
	}
	/* Where sends fill the queue, a send that is still to be seen may be a candidate too. */
	if (!head_is_next && !(head && head->has_arrival) &&
	    search_may_defer(search, search->source, SHORT_DEFER_NS))
		return false;
	/* Where messages have no order, even a later send that is missing may be the receive's. */
	if (is_taken_on_arrival(search->rx, receive) && follows_gap(search))
		return resync_match(search);
	return in_sync ? tag_match(search) : resync_match(search);
}

static bool match_from_any_source(struct recv_search *search)
{
	const struct match_event *receive = search->receive;
	const struct matcher *matcher = search->matcher;
	const struct rx_ctx *rx = search->rx;
	/* Some source's messages may have no arrival, and enter the queues only by their sends. */
	bool relies_on_sends = matcher->job->has_headerless_endpoint ||
			       rx->endpoint->has_local_peers || receive->traffic == TRAFFIC_WRITE;
	/* A gap among the receiver's packets shows only with the next packet. */
	bool may_lack_arrivals =
		matcher->is_lossy && receive->receive.end >= rx->deferred.arrivals_complete_until;

	if ((relies_on_sends || may_lack_arrivals) &&
	    search_may_defer(search, NULL, SHORT_DEFER_NS))
		return false;
	if ((relies_on_sends && follows_gap(search)) || rx->loss.was_invalidated)
		return resync_match(search);
	return tag_match(search);
}

static bool try_match(struct rx_ctx *rx, const struct match_event *receive, bool must_decide)
{
	struct recv_search search = { rx, rx->matcher, receive, .must_decide = must_decide };

	search.source = receive->src == PEER_UNSPEC ? source_by_rank(rx, receive) :
						      src_queue_get(rx, receive->src);
	if (!search.source)
		return match_from_any_source(&search);
	if (receive->flags & MATCH_HAS_MSG_ID)
		return match_by_msg_id(&search);
	return match_from_source(&search);
}

void receive_handle(struct rx_ctx *rx, const struct match_event *receive)
{
	struct deferred_recv *deferred;

	if (receive->flags & MATCH_FAILED) {
		unjoined_report(rx->matcher, receive, UNJOINED_LOST);
		unreceived_discount(rx, receive->tag);
		rx->loss.unjoined_at = receive->receive.end;
		return;
	}
	if (!rx->deferred.count && try_match(rx, receive, false))
		return;
	deferred = memory_resize(NULL, 1, sizeof(*deferred));
	deferred->event = *receive;
	STAILQ_INSERT_TAIL(&rx->deferred.list, deferred, link);
	rx->deferred.count++;
}

void receive_retry_deferred(struct rx_ctx *rx, bool must_decide)
{
	struct deferred_recv *oldest;

	while ((oldest = STAILQ_FIRST(&rx->deferred.list)) &&
	       try_match(rx, &oldest->event, must_decide || rx->deferred.count > DEFERRED_MAX)) {
		STAILQ_REMOVE_HEAD(&rx->deferred.list, link);
		rx->deferred.count--;
		free(oldest);
	}
}
