/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Finds the message that a receive took. No event says so, but libfabric's rules of matching do. */

#include "config.h"

#include <sys/param.h>

#include "model/match/matcher.h"

/*
 * A send's event is written when its call returns, which can be after its receive has ended.
 * This is how long a receive waits for its own, and for a rival that would make it ambiguous.
 */
#define LONG_DEFER_NS 1000000000
#define SHORT_DEFER_NS 100000000

/* No more messages than a send queue holds can overtake each other. */
#define REORDER_MAX 4096

/* From this release on, a receive from anyone looks through what waits peer by peer. */
#define LIBFABRIC_BY_PEER 119
#define CAP_DIRECTED_RECV (UINT64_C(1) << 59)

struct recv_search {
	struct rx_ctx *rx;
	struct matcher *matcher;
	const struct match_event *receive;
	/* NULL if it may be from anyone. */
	struct src_queue *source;
	/* Some sender's messages show only by that sender's own events. */
	bool may_lack_sends, must_decide;
};

static bool msg_fits(const struct pending_msg *msg, const struct match_event *receive)
{
	const struct match_event *send = &msg->send;

	if (!msg->has_send)
		return true;
	if (send->traffic != receive->traffic || send->tag != receive->tag ||
	    (receive->len != NO_SIZE && send->len != receive->len))
		return false;
	return !(receive->flags & MATCH_HAS_DATA) ||
	       (send->flags & MATCH_HAS_DATA && (uint32_t)send->data == (uint32_t)receive->data);
}

static bool msg_was_available(const struct pending_msg *msg, const struct match_event *receive)
{
	int64_t end = receive->receive.end;

	return msg->has_arrival ? msg->matchable_at <= end :
				  msg->send.send.begin - src_clock_error(msg->source, end) <= end;
}

/* Messages of several packets can end in any order, and a loose receive has only that to go by. */
static bool msg_is_unordered(const struct pending_msg *msg, const struct match_event *receive)
{
	if (receive->flags & MATCH_ANY_ORDER &&
	    (msg->has_arrival ? msg->protocol != PROTOCOL_EAGER : msg->send.len > EAGER_MAX) &&
	    msg_fits(msg, receive))
		return true;
	return receive->flags & MATCH_UNORDERED || receive->traffic == TRAFFIC_WRITE ||
	       (!msg->has_arrival && msg->send.flags & MATCH_UNORDERED);
}

static bool is_in_sync(const struct src_queue *source, const struct tag_queue *queue)
{
	return !src_epoch(source) || (queue && queue->synced_epoch == src_epoch(source));
}

/* A thread that has begun a later send has told of all before it. */
static bool has_seen_all_sends(const struct src_queue *source, const struct match_event *receive)
{
	int64_t end = receive->receive.end;

	return !source->sender || (!source->is_threaded &&
				   source->last_send_begin - src_clock_error(source, end) > end);
}

static bool search_may_defer(const struct recv_search *search, const struct src_queue *source,
			     int64_t span)
{
	return !search->must_decide &&
	       search->matcher->now - search->receive->receive.end <= span &&
	       !(source && has_seen_all_sends(source, search->receive));
}

static void add_candidate(struct matcher *matcher, struct pending_msg *msg)
{
	if (matcher->candidate_count == matcher->candidate_capacity) {
		matcher->candidate_capacity = 2 * matcher->candidate_capacity + 16;
		matcher->candidates = memory_resize(matcher->candidates,
						    matcher->candidate_capacity, sizeof(void *));
	}
	matcher->candidates[matcher->candidate_count++] = msg;
}

static void collect_from(const struct recv_search *search, const struct src_queue *source, bool all)
{
	const struct match_event *receive = search->receive;
	struct tag_queue *queue = tag_queue_find(source, receive->traffic, receive->tag);
	size_t beyond = 0, before = search->matcher->candidate_count;

	for (struct pending_msg *msg = queue ? TAILQ_FIRST(&queue->msgs) : NULL;
	     msg && msg_was_available(msg, receive); msg = TAILQ_NEXT(msg, link)) {
		bool found = msg_fits(msg, receive);

		if (found)
			add_candidate(search->matcher, msg);
		if (all)
			continue;
		if (msg_is_unordered(msg, receive) ?
			    search->matcher->candidate_count > before && ++beyond > REORDER_MAX :
			    (found && msg->has_send) ||
				    !(receive->flags & (MATCH_ANY_ORDER | MATCH_PASSED_EARLIER)))
			break;
	}
}

/* With `all`, each that fits, and not just those that the order allows. */
static void search_collect(const struct recv_search *search, bool all)
{
	const struct src_queue *source;

	search->matcher->candidate_count = 0;
	if (search->source)
		collect_from(search, search->source, all);
	else
		LIST_FOREACH(source, &search->rx->active, active_link)
			collect_from(search, source, all);
}

static bool search_awaits_send(const struct recv_search *search)
{
	const struct matcher *matcher = search->matcher;

	for (size_t i = 0; i < matcher->candidate_count; i++)
		if (!matcher->candidates[i]->has_send &&
		    search_may_defer(search, matcher->candidates[i]->source, LONG_DEFER_NS))
			return true;
	return false;
}

static bool search_fail(const struct recv_search *search)
{
	const struct rx_ctx *rx = search->rx;
	bool untraced = search->source ? !search->source->sender :
					 rx->endpoint->has_untraced_peers && !rx->was_invalidated;

	unjoined_report(search->matcher, OP_RECV, untraced ? UNJOINED_UNTRACED : UNJOINED_LOST,
			search->receive->receive.end);
	return true;
}

static bool search_join(const struct recv_search *search, struct pending_msg *msg)
{
	if (msg->has_send)
		message_report(msg, search->receive);
	else
		unjoined_report(search->matcher, OP_RECV,
				msg->source->sender ? UNJOINED_LOST : UNJOINED_UNTRACED,
				search->receive->receive.end);
	msg_remove(msg);
	return true;
}

/* Among several senders, the first to arrive wins, unless several were waiting in a libfabric that
 * goes by peer. */
static struct pending_msg *first_to_arrive(const struct recv_search *search)
{
	const struct endpoint *endpoint = search->rx->endpoint;
	const struct matcher *matcher = search->matcher;
	struct pending_msg *first = NULL;
	size_t waiting = 0;
	bool tie = false;

	for (size_t i = 0; i < matcher->candidate_count; i++) {
		struct pending_msg *msg = matcher->candidates[i];

		if (!msg->has_arrival)
			return NULL;
		waiting += msg->matchable_at <= search->receive->receive.returned;
		if (!first || msg->matchable_at <= first->matchable_at) {
			tie = first && msg->matchable_at == first->matchable_at;
			first = msg;
		}
	}
	if (waiting > 1 && process_of(endpoint)->libfabric >= LIBFABRIC_BY_PEER &&
	    endpoint->caps & CAP_DIRECTED_RECV)
		return NULL;
	return tie || search->receive->flags & (MATCH_UNORDERED | MATCH_ANY_ORDER) ? NULL : first;
}

static bool tag_match(const struct recv_search *search)
{
	struct matcher *matcher = search->matcher;
	const struct match_event *receive = search->receive;
	bool fits_ambiguous = ambiguous_find(search->rx, receive);
	struct pending_msg *msg;

	search_collect(search, false);
	if (search_awaits_send(search) || (!matcher->candidate_count && !fits_ambiguous &&
					   search_may_defer(search, search->source, LONG_DEFER_NS)))
		return false;
	if (!matcher->candidate_count && !fits_ambiguous) {
		/* The lanes are not what they seemed. */
		if (receive->traffic != TRAFFIC_WRITE && search->source && search->source->sender)
			loss_invalidate_source(search->source);
		else if (receive->traffic != TRAFFIC_WRITE && !search->source)
			loss_invalidate_rx(search->rx);
		return search_fail(search);
	}
	msg = fits_ambiguous		    ? NULL :
	      matcher->candidate_count == 1 ? *matcher->candidates :
					      first_to_arrive(search);
	if (msg)
		return search_join(search, msg);
	ambiguous_add_recv(search->rx, receive);
	return true;
}

/* A message that was settled before this time cannot be the receive's. */
static int64_t earliest_delivery(const struct pending_msg *msg, const struct match_event *receive)
{
	return msg_size_class(msg) == SIZE_LONG ? receive->receive.begin : receive->receive.idle;
}

/* Returns the only candidate that the times allow, if no hidden message could be one too. */
static struct pending_msg *only_possible(const struct recv_search *search)
{
	const int64_t *missing_until =
		search->source ? search->source->missing_until : search->rx->missing_until;
	const struct matcher *matcher = search->matcher;
	struct pending_msg *only = NULL;

	if (search->may_lack_sends ||
	    search->receive->receive.begin <= search->rx->invalidated_at ||
	    search->receive->flags & (MATCH_UNORDERED | MATCH_ANY_ORDER))
		return NULL;
	for (size_t i = 0; i < matcher->candidate_count; i++) {
		struct pending_msg *msg = matcher->candidates[i];

		if (msg_delivered_by(msg) < earliest_delivery(msg, search->receive))
			continue;
		if (only)
			return NULL;
		only = msg;
	}
	return only && only->has_send &&
			       missing_until[msg_size_class(only)] <
				       earliest_delivery(only, search->receive) ?
		       only :
		       NULL;
}

/* Whatever is before it in the lane has been taken, and all that came after it is there. */
static bool join_and_resync(const struct recv_search *search, struct pending_msg *msg)
{
	struct tag_queue *queue = msg->queue;
	bool is_ordered = !msg_is_unordered(msg, search->receive);

	for (struct pending_msg *other = TAILQ_FIRST(&queue->msgs), *next; other != msg;
	     other = next) {
		next = TAILQ_NEXT(other, link);
		if (is_ordered || msg_delivered_by(other) < search->receive->receive.idle)
			msg_drop(other, UNJOINED_LOST);
	}
	if (msg->epoch == src_epoch(msg->source) && msg == TAILQ_FIRST(&queue->msgs))
		queue->synced_epoch = msg->epoch;
	return search_join(search, msg);
}

/* Keeps the lanes short, and leaves them as little as possible that is not really there. */
static void forget_candidates(const struct recv_search *search)
{
	const struct matcher *matcher = search->matcher;
	struct tag_queue *queue = search->source ?
					  tag_queue_find(search->source, search->receive->traffic,
							 search->receive->tag) :
					  NULL;

	for (struct pending_msg *msg = queue ? TAILQ_FIRST(&queue->msgs) : NULL, *next;
	     msg && msg_was_available(msg, search->receive); msg = next) {
		next = TAILQ_NEXT(msg, link);
		loss_forget_msg(msg);
	}
	for (size_t i = 0; !search->source && i < matcher->candidate_count; i++) {
		struct pending_msg *msg = matcher->candidates[i];

		if (!src_epoch(msg->source))
			loss_invalidate_source(msg->source);
		msg->queue->synced_epoch = 0;
		loss_forget_msg(msg);
	}
}

static bool resync_message(const struct recv_search *search)
{
	struct pending_msg *only;

	search_collect(search, true);
	if (search_awaits_send(search))
		return false;
	only = only_possible(search);
	/* Its end comes after that of any hidden one before it. */
	if (only && msg_delivered_by(only) == DELIVERY_UNKNOWN &&
	    search_may_defer(search, NULL, SHORT_DEFER_NS))
		return false;
	if (only && msg_delivered_by(only) != DELIVERY_UNKNOWN &&
	    !ambiguous_find(search->rx, search->receive))
		return join_and_resync(search, only);
	forget_candidates(search);
	if (ambiguous_find(search->rx, search->receive))
		loss_invalidate_rx(search->rx);
	return search_fail(search);
}

/* A write completes as it arrives, so a moment at which nothing was waiting ends all doubt. */
static bool resync_write(const struct recv_search *search)
{
	const int64_t *missing_until =
		search->source ? search->source->missing_until : search->rx->missing_until;
	struct ambiguous_set *ambiguous = ambiguous_find(search->rx, search->receive);
	int64_t idle = search->receive->receive.idle;
	struct matcher *matcher = search->matcher;

	search_collect(search, true);
	for (size_t i = 0; i < matcher->candidate_count; i++)
		if (msg_delivered_by(matcher->candidates[i]) < idle)
			msg_drop(matcher->candidates[i], UNJOINED_LOST);
	if (ambiguous && ambiguous->delivered_by < idle)
		ambiguous_remove(search->rx, ambiguous);
	if (search->may_lack_sends ||
	    MAX(missing_until[SIZE_SHORT], search->rx->invalidated_at) >= idle)
		return search_fail(search);
	return tag_match(search);
}

/* Open MPI sends the source's rank as immediate data, so no other sender's message is like it. */
static struct src_queue *source_by_rank(const struct rx_ctx *rx, const struct match_event *receive)
{
	struct src_queue *source;

	if (!runtime_of(process_of(rx->endpoint))->sends_rank_as_data ||
	    receive->traffic != TRAFFIC_TAGGED || !(receive->flags & MATCH_HAS_DATA))
		return NULL;
	LIST_FOREACH(source, &rx->active, active_link) {
		const struct tag_queue *queue =
			source->sender && (uint64_t)process_of(source->sender)->rank ==
						  receive->data ?
				tag_queue_find(source, receive->traffic, receive->tag) :
				NULL;
		const struct pending_msg *first = queue ? TAILQ_FIRST(&queue->msgs) : NULL;

		if (first && first->has_send && first->send.flags & MATCH_HAS_DATA &&
		    first->send.data == receive->data)
			return source;
	}
	return NULL;
}

static bool match_from_source(const struct recv_search *search)
{
	const struct match_event *receive = search->receive;
	const struct tag_queue *queue =
		tag_queue_find(search->source, receive->traffic, receive->tag);
	struct pending_msg *first = queue ? TAILQ_FIRST(&queue->msgs) : NULL;
	bool in_sync = is_in_sync(search->source, queue);
	bool takes_head = in_sync && first &&
			  !(receive->flags & MATCH_ANY_ORDER && !first->has_arrival) &&
			  !msg_is_unordered(first, receive) && !ambiguous_find(search->rx, receive);

	if (takes_head && first->has_send && msg_fits(first, receive) &&
	    msg_was_available(first, receive))
		return search_join(search, first);
	if (!takes_head && !(first && first->has_arrival) &&
	    search_may_defer(search, search->source, SHORT_DEFER_NS))
		return false;
	if (in_sync)
		return tag_match(search);
	return receive->traffic == TRAFFIC_WRITE ? resync_write(search) : resync_message(search);
}

/* libfabric's own events name the message. */
static bool match_by_msg_id(const struct recv_search *search)
{
	struct pending_msg *msg = msg_find_by_id(search->source, search->receive->msg_id);

	if (msg && msg->has_send && msg->send.len == search->receive->len &&
	    msg_was_available(msg, search->receive))
		return search_join(search, msg);
	return !search_may_defer(search, search->source->sender ? NULL : search->source,
				 LONG_DEFER_NS) &&
	       search_fail(search);
}

bool try_match(struct rx_ctx *rx, const struct match_event *receive, bool now)
{
	struct recv_search search = { rx, rx->matcher, receive, .must_decide = now };
	const struct endpoint *endpoint = rx->endpoint;
	bool relies_on_sends;

	search.source = receive->src == PEER_UNSPEC ? source_by_rank(rx, receive) :
						      src_queue_get(rx, receive->src);
	if (search.source)
		return receive->flags & MATCH_HAS_MSG_ID ? match_by_msg_id(&search) :
							   match_from_source(&search);

	relies_on_sends = search.matcher->job->has_headerless_endpoint ||
			  endpoint->has_local_peers || receive->traffic == TRAFFIC_WRITE;
	if ((relies_on_sends ||
	     (search.matcher->is_lossy && receive->receive.end >= rx->arrivals_complete_until)) &&
	    search_may_defer(&search, NULL, SHORT_DEFER_NS))
		return false;
	search.may_lack_sends =
		relies_on_sends && (search.matcher->is_lossy || endpoint->has_untraced_peers);
	if (!search.may_lack_sends && !rx->was_invalidated)
		return tag_match(&search);
	return receive->traffic == TRAFFIC_WRITE ? resync_write(&search) : resync_message(&search);
}
