/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Collects the candidates for a receive, decides whether it may wait, and reports the result. */

#include "config.h"

#include "model/match/search.h"

#include "model/match/message.h"
#include "model/match/queues.h"
#include "model/match/unjoined.h"

/* No more messages than a send queue holds can overtake each other. */
#define REORDER_MAX 4096

static void add_candidate(struct matcher *matcher, struct pending_msg *msg)
{
	if (matcher->candidate_count == matcher->candidate_capacity) {
		matcher->candidate_capacity = 2 * matcher->candidate_capacity + 16;
		matcher->candidates = memory_resize(matcher->candidates,
						    matcher->candidate_capacity, sizeof(void *));
	}
	matcher->candidates[matcher->candidate_count++] = msg;
}

static void collect_from(const struct recv_search *search, const struct src_queue *source,
			 enum search_scope scope)
{
	const struct match_event *receive = search->receive;
	struct tag_queue *queue = tag_queue_find(source, receive->traffic, receive->tag);
	/* Messages ahead of this receive's own may belong to receives that have not completed. */
	bool may_skip = receive->flags & (MATCH_ANY_ORDER | MATCH_PASSED_EARLIER);
	bool has_candidate = false;
	size_t overtaken = 0;

	for (struct pending_msg *msg = tag_queue_head(queue);
	     msg && msg_was_available(msg, receive); msg = TAILQ_NEXT(msg, link)) {
		bool fits = msg_fits(msg, receive);

		if (fits) {
			add_candidate(search->matcher, msg);
			has_candidate = true;
		}
		if (scope == SEARCH_ALL)
			continue;
		if (msg_is_unordered(msg, receive)) {
			if (has_candidate && ++overtaken > REORDER_MAX)
				break;
		} else if (!may_skip || (fits && msg->has_send)) {
			break;
		}
	}
}

void search_collect(const struct recv_search *search, enum search_scope scope)
{
	const struct src_queue *source;

	search->matcher->candidate_count = 0;
	if (search->source)
		collect_from(search, search->source, scope);
	else
		LIST_FOREACH(source, &search->rx->active, active_link)
			collect_from(search, source, scope);
}

/*
 * Whether every send that began before the receive completed has been seen, or never will be. A
 * single thread that has begun a later send has written the events of all its earlier ones.
 */
static bool has_seen_all_sends(const struct src_queue *source, const struct match_event *receive)
{
	int64_t end = receive->receive.end;

	return !source->sender || (!source->is_threaded &&
				   source->last_send_begin - src_clock_error(source, end) > end);
}

bool search_may_defer(const struct recv_search *search, const struct src_queue *source,
		      int64_t timeout)
{
	return !search->must_decide &&
	       search->matcher->now - search->receive->receive.end <= timeout &&
	       !(source && has_seen_all_sends(source, search->receive));
}

bool search_awaits_send(const struct recv_search *search)
{
	const struct matcher *matcher = search->matcher;

	for (size_t i = 0; i < matcher->candidate_count; i++)
		if (!matcher->candidates[i]->has_send &&
		    search_may_defer(search, matcher->candidates[i]->source, LONG_DEFER_NS))
			return true;
	return false;
}

void search_join(const struct recv_search *search, struct pending_msg *msg)
{
	if (msg->has_uncertain_send) {
		unjoined_report(search->matcher, &msg->send, UNJOINED_AMBIGUOUS);
		unjoined_report(search->matcher, search->receive, UNJOINED_AMBIGUOUS);
	} else if (msg->has_send) {
		message_report(msg, search->receive);
	} else {
		unjoined_report(search->matcher, search->receive,
				msg->source->sender ? UNJOINED_LOST : UNJOINED_UNTRACED);
	}
	msg_remove_taken(msg);
}

void search_fail(const struct recv_search *search)
{
	struct rx_ctx *rx = search->rx;
	bool is_untraced = search->source ?
				   !search->source->sender :
				   rx->endpoint->has_untraced_peers && !rx->loss.was_invalidated;

	rx->loss.unjoined_at = search->receive->receive.end;
	unjoined_report(search->matcher, search->receive,
			is_untraced ? UNJOINED_UNTRACED : UNJOINED_LOST);
}
