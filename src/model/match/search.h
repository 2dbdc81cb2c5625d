/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The search for one completed receive's message: the steps that matching by order and matching by
 * time have in common. A search ends in one of three ways. The receive is joined, or it is reported
 * as unjoined, or it is deferred until more events have been seen.
 */

#ifndef MATCH_SEARCH_H
#define MATCH_SEARCH_H

#include "model/match/state.h"

/*
 * How long a receive may be deferred for its own send. A send's event is written when its call
 * returns, which can be after the receive has completed.
 */
#define LONG_DEFER_NS 1000000000
/* The same for other events that could change the result, such as a second send that fits. */
#define SHORT_DEFER_NS 100000000

struct recv_search {
	struct rx_ctx *rx;
	struct matcher *matcher;
	const struct match_event *receive;
	/* NULL if the message may be from any source. */
	struct src_queue *source;
	/* Some source's messages show only as sends, and some sends may not be in the trace. */
	bool may_lack_sends;
	/* The receive may not be deferred. */
	bool must_decide;
};

/* Whether the message agrees with the completion. A message whose send is not known always does. */
static inline bool msg_fits(const struct pending_msg *msg, const struct match_event *receive)
{
	const struct match_event *send = &msg->send;

	if (!msg->has_send || msg->has_uncertain_send)
		return true;
	if (send->traffic != receive->traffic || send->tag != receive->tag ||
	    (receive->len != NO_SIZE && send->len != receive->len))
		return false;
	return !(receive->flags & MATCH_HAS_DATA) ||
	       (send->flags & MATCH_HAS_DATA && (uint32_t)send->data == (uint32_t)receive->data);
}

/* Whether the message can have been at the receiver by the time that the receive completed. */
static inline bool msg_was_available(const struct pending_msg *msg,
				     const struct match_event *receive)
{
	int64_t end = receive->receive.end;

	if (msg->has_arrival)
		return msg->matchable_at <= end;
	return msg->send.send.begin - src_clock_error(msg->source, end) <= end;
}

/* Whether the receive may have taken a later message of the same tag queue in place of this one. */
static inline bool msg_is_unordered(const struct pending_msg *msg,
				    const struct match_event *receive)
{
	/*
	 * A receive with MATCH_ANY_ORDER has only the order of completion to go by, and messages of
	 * several packets can complete in any order.
	 */
	if (receive->flags & MATCH_ANY_ORDER &&
	    (msg->has_arrival ? msg->protocol != PROTOCOL_EAGER : msg->send.len > EAGER_MAX) &&
	    msg_fits(msg, receive))
		return true;
	return receive->flags & MATCH_UNORDERED || receive->traffic == TRAFFIC_WRITE ||
	       (!msg->has_arrival && msg->send.flags & MATCH_UNORDERED);
}

enum search_scope {
	/* From each tag queue, the messages that its order allows: usually just the head. */
	SEARCH_IN_ORDER,
	/* Every message that fits, wherever it is in its queue. */
	SEARCH_ALL,
};

/* Sets matcher.candidates to the messages that the receive may have taken. */
void search_collect(const struct recv_search *search, enum search_scope scope);

/*
 * Whether the receive completed at most `timeout` ns ago, and may still be deferred. If `source` is
 * not NULL, deferring is of use only while a send of that source may be still to come.
 */
bool search_may_defer(const struct recv_search *search, const struct src_queue *source,
		      int64_t timeout);

/* Whether the receive should be deferred because some candidate's send has not been seen yet. */
bool search_awaits_send(const struct recv_search *search);

/* Reports the join, and frees `msg`. If its send is not known, the receive is unjoined. */
void search_join(const struct recv_search *search, struct pending_msg *msg);

/* Reports the receive as unjoined, because events are lost or its sender is not traced. */
void search_fail(const struct recv_search *search);

#endif /* MATCH_SEARCH_H */
