/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * libfabric gives a message to the earliest posted receive that accepts it, and a new receive the
 * earliest unexpected message that it accepts. Receives come here in the order of posting, as far
 * as they compete, and each has the tag of its completion. So a receive has taken the head of one
 * source's queue for that tag. For FI_ADDR_UNSPEC, the order of arrival decides between sources.
 */

#include "config.h"

#include "model/match/tag_match.h"

#include "model/match/ambiguous.h"
#include "model/match/delivery.h"
#include "model/match/loss.h"

/*
 * From 1.19 on, an endpoint with FI_DIRECTED_RECV keeps unexpected messages by peer. A receive from
 * FI_ADDR_UNSPEC searches them peer by peer, and not in the order of arrival.
 */
#define LIBFABRIC_BY_PEER 119

static bool searches_by_peer(const struct endpoint *endpoint)
{
	return process_of(endpoint)->libfabric_version >= LIBFABRIC_BY_PEER &&
	       endpoint->caps & CAP_DIRECTED_RECV;
}

/* Chooses among several candidates. Returns NULL if the order of arrival does not decide. */
static struct pending_msg *first_to_arrive(const struct recv_search *search)
{
	const struct match_event *receive = search->receive;
	const struct matcher *matcher = search->matcher;
	struct pending_msg *first = NULL;
	size_t unexpected = 0;
	bool is_tie = false;

	for (size_t i = 0; i < matcher->candidate_count; i++) {
		struct pending_msg *msg = matcher->candidates[i];

		if (!msg->has_arrival)
			return NULL;
		unexpected += msg->matchable_at <= receive->receive.returned;
		if (!first || msg->matchable_at <= first->matchable_at) {
			is_tie = first && msg->matchable_at == first->matchable_at;
			first = msg;
		}
	}
	/* Without its send, nothing shows whether the passed receive took this message. */
	if (first && receive->flags & MATCH_PASSED_EARLIER && !first->has_send &&
	    first->protocol != PROTOCOL_EAGER)
		return NULL;
	if (unexpected > 1 && searches_by_peer(search->rx->endpoint))
		return NULL;
	return is_tie || receive->flags & (MATCH_UNORDERED | MATCH_ANY_ORDER) ? NULL : first;
}

/* Whether the message has been delivered, and no receive before this one can have taken it. */
static bool is_waiting_in_cq(const struct pending_msg *msg)
{
	const struct rx_ctx *rx = msg->source->rx;
	int64_t begin = msg->send.send.begin;

	return msg->send_end != NO_TIME && !msg->failed &&
	       begin - src_clock_error(msg->source, begin) >
		       MAX(rx->loss.invalidated_at, rx->loss.unjoined_at);
}

/* Removes the candidates that were sent only after an earlier one of their source had completed. */
static void exclude_later_sends(struct matcher *matcher)
{
	int64_t first_completed = TIME_MAX;
	size_t kept = 0;

	for_each(each, matcher->candidates, matcher->candidate_count) {
		struct pending_msg *msg = *each;

		if (kept && msg->source != matcher->candidates[kept - 1]->source)
			first_completed = TIME_MAX;
		if (msg->send.send.begin > first_completed)
			continue;
		if (is_waiting_in_cq(msg))
			first_completed = MIN(first_completed, msg->completed_at);
		matcher->candidates[kept++] = msg;
	}
	matcher->candidate_count = kept;
}

/* The receive took a message that is not where it should be, so the queues are wrong after all. */
static void invalidate_searched(const struct recv_search *search)
{
	/* These have no order that a missing one could upset. */
	if (is_taken_on_arrival(search->rx, search->receive))
		return;
	if (!search->source)
		loss_invalidate_rx(search->rx);
	else if (search->source->sender)
		loss_invalidate_source(search->source);
}

bool tag_match(const struct recv_search *search)
{
	struct matcher *matcher = search->matcher;
	bool fits_ambiguous = ambiguous_find(search->rx, search->receive);
	struct pending_msg *msg = NULL;

	search_collect(search, SEARCH_IN_ORDER);
	if (search_awaits_send(search))
		return false;
	if (!matcher->candidate_count && !fits_ambiguous) {
		if (search_may_defer(search, search->source, LONG_DEFER_NS))
			return false;
		invalidate_searched(search);
		search_fail(search);
		return true;
	}
	if (!fits_ambiguous && completes_on_delivery(search->rx->endpoint) &&
	    !(search->receive->flags & MATCH_THREADED))
		exclude_later_sends(matcher);
	if (!fits_ambiguous)
		msg = matcher->candidate_count == 1 ? *matcher->candidates :
						      first_to_arrive(search);
	if (msg)
		search_join(search, msg);
	else
		ambiguous_add_recv(search->rx, search->receive);
	return true;
}
