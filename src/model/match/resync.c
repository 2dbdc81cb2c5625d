/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * After a loss, the head of a tag queue need not be the next message, so order decides nothing.
 * Time does, by two facts about libfabric:
 *
 * - A posted receive completes as soon as its short message is there. So if the CQ was found empty
 *   after the post, no short message that had been delivered by then is this receive's.
 * - A long send completes only after a receive has matched it. So no long message whose send had
 *   completed before the post is this receive's.
 *
 * If that leaves one message, and rules out all that the queues lack, the receive took it. The
 * messages ahead of it were taken earlier, so the queue is in sync from there on.
 */

#include "config.h"

#include "model/match/resync.h"

#include "model/match/ambiguous.h"
#include "model/match/delivery.h"
#include "model/match/loss.h"
#include "model/match/queues.h"
#include "model/match/tag_match.h"

/* How many long messages that may be undelivered one receive keeps in the queues. */
#define KEPT_MAX 64

/* A message of this class that was delivered before the returned time is not the receive's. */
static int64_t earliest_delivery(const struct match_event *receive, enum size_class class)
{
	return class == SIZE_LONG ? receive->receive.begin : receive->receive.cq_empty_at;
}

/* Every message of this class that the searched queues lack had been delivered by then. */
static int64_t missing_until(const struct recv_search *search, enum size_class class)
{
	return search->source ? search->source->loss.missing_until[class] :
				search->rx->loss.missing_until[class];
}

/* Returns the only candidate that the times allow, if they also rule out all missing messages. */
static struct pending_msg *only_possible(const struct recv_search *search)
{
	const struct match_event *receive = search->receive;
	const struct matcher *matcher = search->matcher;
	struct pending_msg *only = NULL;
	enum size_class class;

	if (search->may_lack_sends || receive->receive.begin <= search->rx->loss.invalidated_at ||
	    receive->flags & (MATCH_UNORDERED | MATCH_ANY_ORDER))
		return NULL;
	for (size_t i = 0; i < matcher->candidate_count; i++) {
		struct pending_msg *msg = matcher->candidates[i];

		if (msg_delivered_by(msg) < earliest_delivery(receive, msg_size_class(msg)))
			continue;
		if (only)
			return NULL;
		only = msg;
	}
	if (!only || !only->has_send)
		return NULL;
	class = msg_size_class(only);
	return missing_until(search, class) < earliest_delivery(receive, class) ? only : NULL;
}

/* The receive has taken `msg`, which shows what the rest of its queue holds. */
static void resync_queue(const struct recv_search *search, struct pending_msg *msg)
{
	struct tag_queue *queue = msg->queue;
	bool is_ordered = !msg_is_unordered(msg, search->receive);

	/* Other receives have taken the messages ahead of this one. */
	for (struct pending_msg *other = TAILQ_FIRST(&queue->msgs), *next; other != msg;
	     other = next) {
		next = TAILQ_NEXT(other, link);
		if (is_ordered || msg_delivered_by(other) < search->receive->receive.cq_empty_at)
			msg_drop(other, UNJOINED_LOST);
	}
	/* No message may be missing behind this one, by a loss or by forget_candidates(). */
	if (msg->epoch == src_epoch(msg->source) && !msg->precedes_missing &&
	    msg == TAILQ_FIRST(&queue->msgs))
		queue->synced_epoch = msg->epoch;
}

static bool is_undelivered_long(const struct pending_msg *msg)
{
	return msg_size_class(msg) == SIZE_LONG && msg_delivered_by(msg) == DELIVERY_UNKNOWN;
}

/*
 * A long message can wait for a receive indefinitely, so no time could stand for it as a missing
 * message. It stays in its queue until its send completes, or a later long send of that queue does.
 * `kept` counts such messages. This may also free messages that are ahead of `msg`.
 */
static void forget_or_keep(const struct recv_search *search, struct pending_msg *msg, size_t *kept)
{
	struct pending_msg *ahead;

	if (is_undelivered_long(msg)) {
		if (++*kept <= KEPT_MAX) {
			/* As after a loss, the message may have been taken already. */
			msg->epoch = 0;
			return;
		}
	} else if (msg_size_class(msg) == SIZE_LONG && !msg->failed &&
		   !msg_is_unordered(msg, search->receive)) {
		/* Those ahead were matched first, so this message's time stands for them too. */
		while ((ahead = TAILQ_PREV(msg, pending_msg_list, link)) &&
		       is_undelivered_long(ahead))
			msg_drop(ahead, UNJOINED_LOST);
	}
	loss_forget_msg(msg);
}

/*
 * The receive took an unknown message. Forgetting those that it may have taken keeps the queues
 * short, and leaves in them as few messages as possible that are no longer waiting.
 */
static void forget_candidates(const struct recv_search *search)
{
	const struct match_event *receive = search->receive;
	const struct matcher *matcher = search->matcher;
	size_t kept = 0;

	if (search->source) {
		struct pending_msg *msg = tag_queue_head(
			tag_queue_find(search->source, receive->traffic, receive->tag));

		for (struct pending_msg *next; msg && msg_was_available(msg, receive); msg = next) {
			next = TAILQ_NEXT(msg, link);
			forget_or_keep(search, msg, &kept);
		}
		return;
	}
	for (size_t i = 0; i < matcher->candidate_count; i++) {
		struct pending_msg *msg = matcher->candidates[i];

		/* The candidate's queue may have been in sync until now. */
		if (!src_epoch(msg->source))
			loss_invalidate_source(msg->source);
		msg->queue->synced_epoch = 0;
		/* The messages that do not fit stay in the queue. */
		for (struct pending_msg *ahead = msg; ahead && !ahead->precedes_missing;
		     ahead = TAILQ_PREV(ahead, pending_msg_list, link))
			ahead->precedes_missing = true;
		forget_or_keep(search, msg, &kept);
	}
}

static bool resync_message(const struct recv_search *search)
{
	struct pending_msg *only;
	bool is_delivered;

	search_collect(search, SEARCH_ALL);
	if (search_awaits_send(search))
		return false;
	only = only_possible(search);
	is_delivered = only && msg_delivered_by(only) != DELIVERY_UNKNOWN;
	/*
	 * A missing long message shows only by its send's completion, and long sends complete in
	 * any order. So wait for as long as such a completion may take.
	 */
	if (only && (!is_delivered || msg_size_class(only) == SIZE_LONG) &&
	    search_may_defer(search, NULL, SHORT_DEFER_NS))
		return false;
	if (is_delivered && !ambiguous_find(search->rx, search->receive)) {
		/* A receive that was passed has yet to take one of the messages ahead. */
		if (!(search->receive->flags & MATCH_PASSED_EARLIER))
			resync_queue(search, only);
		search_join(search, only);
		return true;
	}
	forget_candidates(search);
	/* The receive may have taken a message of the set, whose count is then unknown. */
	if (ambiguous_find(search->rx, search->receive))
		loss_invalidate_rx(search->rx);
	search_fail(search);
	return true;
}

/* Drops the messages with the receive's tag that had been delivered before `time`. */
static void drop_delivered(struct src_queue *source, const struct match_event *receive,
			   int64_t time)
{
	struct pending_msg *msg =
		tag_queue_head(tag_queue_find(source, receive->traffic, receive->tag));

	for (struct pending_msg *next; msg && msg->send.send.begin < time; msg = next) {
		next = TAILQ_NEXT(msg, link);
		if (msg_delivered_by(msg) < time)
			msg_drop(msg, UNJOINED_LOST);
	}
}

/*
 * A write, or a message on efa-direct, completes as it arrives. So when the CQ was found empty, all
 * that had been delivered had completed, and the loss has no effect on later ones.
 */
static bool resync_on_arrival(const struct recv_search *search)
{
	struct ambiguous_set *set = ambiguous_find(search->rx, search->receive);
	int64_t idle = search->receive->receive.cq_empty_at;

	for (struct src_queue *source = search->source ?: LIST_FIRST(&search->rx->active), *next;
	     source; source = next) {
		next = search->source ? NULL : LIST_NEXT(source, active_link);
		drop_delivered(source, search->receive, idle);
	}
	/* If a send of the set completes after all, its message counts as missing until then. */
	if (set && MAX(set->delivered_by, search->rx->loss.missing_until[SIZE_SHORT]) < idle)
		ambiguous_remove(search->rx, set);
	if (search->may_lack_sends || missing_until(search, SIZE_SHORT) >= idle ||
	    search->rx->loss.invalidated_at >= idle) {
		search_fail(search);
		return true;
	}
	return tag_match(search);
}

bool resync_match(const struct recv_search *search)
{
	return is_taken_on_arrival(search->rx, search->receive) ? resync_on_arrival(search) :
								  resync_message(search);
}
