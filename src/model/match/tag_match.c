/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Finds the message that a receive took. No event says so, but libfabric's rules of matching do. */

#include "config.h"

#include <sys/param.h>

#include "model/match/matcher.h"

/*
 * A send's event is written when its call returns, which can be after its receive has ended.
 * This is how long a receive waits for its own, and for a rival that would make it ambiguous.
 */
#define PATIENCE_NS 1000000000
#define GLANCE_NS 100000000

/* No more messages than a send queue holds can overtake each other. */
#define OVERTAKERS_MAX 4096

/* From this release on, a receive from anyone looks through what waits peer by peer. */
#define LIBFABRIC_BY_PEER 119
#define CAP_DIRECTED_RECV (UINT64_C(1) << 59)

struct choice {
	struct rx_ctx *rx;
	struct matcher *matcher;
	const struct match_event *receive;
	/* NULL if it may be from anyone. */
	struct src_queue *source;
	/* Some sender's messages show only by that sender's own events. */
	bool blind, now;
};

static bool fits(const struct pending_msg *msg, const struct match_event *receive)
{
	const struct match_event *send = &msg->send;

	if (!msg->sent)
		return true;
	if (send->traffic != receive->traffic || send->tag != receive->tag ||
	    (receive->len != NO_SIZE && send->len != receive->len))
		return false;
	return !(receive->flags & MATCH_HAS_DATA) ||
	       (send->flags & MATCH_HAS_DATA && (uint32_t)send->data == (uint32_t)receive->data);
}

static bool was_there(const struct pending_msg *msg, const struct match_event *receive)
{
	int64_t end = receive->receive.end;

	return msg->arrived ? msg->released <= end :
			      msg->send.send.begin - route_error(msg->source, end) <= end;
}

/* Messages of several packets can end in any order, and a loose receive has only that to go by. */
static bool is_unordered(const struct pending_msg *msg, const struct match_event *receive)
{
	if (receive->flags & MATCH_ANY_ORDER &&
	    (msg->arrived ? msg->protocol != PROTOCOL_EAGER : msg->send.len > EAGER_MAX) &&
	    fits(msg, receive))
		return true;
	return receive->flags & MATCH_UNORDERED || receive->traffic == TRAFFIC_WRITE ||
	       (!msg->arrived && msg->send.flags & MATCH_UNORDERED);
}

static bool is_sure(const struct src_queue *source, const struct tag_queue *queue)
{
	return !route_epoch(source) || (queue && queue->synced == route_epoch(source));
}

/* A thread that has begun a later send has told of all before it. */
static bool has_moved_on(const struct src_queue *source, const struct match_event *receive)
{
	int64_t end = receive->receive.end;

	return !source->sender ||
	       (!source->threaded && source->latest_begin - route_error(source, end) > end);
}

static bool may_wait(const struct choice *choice, const struct src_queue *source, int64_t span)
{
	return !choice->now && choice->matcher->now - choice->receive->receive.end <= span &&
	       !(source && has_moved_on(source, choice->receive));
}

static void add_candidate(struct matcher *matcher, struct pending_msg *msg)
{
	if (matcher->candidate_count == matcher->candidate_room) {
		matcher->candidate_room = 2 * matcher->candidate_room + 16;
		matcher->candidates =
			memory_resize(matcher->candidates, matcher->candidate_room, sizeof(void *));
	}
	matcher->candidates[matcher->candidate_count++] = msg;
}

static void gather_lane(const struct choice *choice, const struct src_queue *source, bool all)
{
	const struct match_event *receive = choice->receive;
	struct tag_queue *queue = lane_of(source, receive->traffic, receive->tag);
	size_t beyond = 0, before = choice->matcher->candidate_count;

	for (struct pending_msg *msg = queue ? TAILQ_FIRST(&queue->msgs) : NULL;
	     msg && was_there(msg, receive); msg = TAILQ_NEXT(msg, link)) {
		bool found = fits(msg, receive);

		if (found)
			add_candidate(choice->matcher, msg);
		if (all)
			continue;
		if (is_unordered(msg, receive) ?
			    choice->matcher->candidate_count > before && ++beyond > OVERTAKERS_MAX :
			    (found && msg->sent) ||
				    !(receive->flags & (MATCH_ANY_ORDER | MATCH_PASSED_EARLIER)))
			break;
	}
}

/* With `all`, each that fits, and not just those that the order allows. */
static void gather(const struct choice *choice, bool all)
{
	const struct src_queue *source;

	choice->matcher->candidate_count = 0;
	if (choice->source)
		gather_lane(choice, choice->source, all);
	else
		LIST_FOREACH(source, &choice->rx->active, active_link)
			gather_lane(choice, source, all);
}

static bool awaits_a_send(const struct choice *choice)
{
	const struct matcher *matcher = choice->matcher;

	for (size_t i = 0; i < matcher->candidate_count; i++)
		if (!matcher->candidates[i]->sent &&
		    may_wait(choice, matcher->candidates[i]->source, PATIENCE_NS))
			return true;
	return false;
}

static bool give_up(const struct choice *choice)
{
	const struct rx_ctx *rx = choice->rx;
	bool untraced = choice->source ? !choice->source->sender :
					 rx->endpoint->has_untraced_peers && !rx->has_doubts;

	join_stray(choice->matcher, OP_RECV, untraced ? UNJOINED_UNTRACED : UNJOINED_LOST,
		   choice->receive->receive.end);
	return true;
}

static bool take(const struct choice *choice, struct pending_msg *msg)
{
	if (msg->sent)
		deliver(msg, choice->receive);
	else
		join_stray(choice->matcher, OP_RECV,
			   msg->source->sender ? UNJOINED_LOST : UNJOINED_UNTRACED,
			   choice->receive->receive.end);
	msg_remove(msg);
	return true;
}

/* Among several senders, the first to arrive wins, unless several were waiting in a libfabric that
 * goes by peer. */
static struct pending_msg *first_to_arrive(const struct choice *choice)
{
	const struct endpoint *endpoint = choice->rx->endpoint;
	const struct matcher *matcher = choice->matcher;
	struct pending_msg *first = NULL;
	size_t waiting = 0;
	bool tie = false;

	for (size_t i = 0; i < matcher->candidate_count; i++) {
		struct pending_msg *msg = matcher->candidates[i];

		if (!msg->arrived)
			return NULL;
		waiting += msg->released <= choice->receive->receive.returned;
		if (!first || msg->released <= first->released) {
			tie = first && msg->released == first->released;
			first = msg;
		}
	}
	if (waiting > 1 && process_of(endpoint)->libfabric >= LIBFABRIC_BY_PEER &&
	    endpoint->caps & CAP_DIRECTED_RECV)
		return NULL;
	return tie || choice->receive->flags & (MATCH_UNORDERED | MATCH_ANY_ORDER) ? NULL : first;
}

static bool choose_by_order(const struct choice *choice)
{
	struct matcher *matcher = choice->matcher;
	const struct match_event *receive = choice->receive;
	bool haunted = ghosts_of(choice->rx, receive);
	struct pending_msg *msg;

	gather(choice, false);
	if (awaits_a_send(choice) || (!matcher->candidate_count && !haunted &&
				      may_wait(choice, choice->source, PATIENCE_NS)))
		return false;
	if (!matcher->candidate_count && !haunted) {
		/* The lanes are not what they seemed. */
		if (receive->traffic != TRAFFIC_WRITE && choice->source && choice->source->sender)
			route_doubt(choice->source);
		else if (receive->traffic != TRAFFIC_WRITE && !choice->source)
			inbox_doubt(choice->rx);
		return give_up(choice);
	}
	msg = haunted			    ? NULL :
	      matcher->candidate_count == 1 ? *matcher->candidates :
					      first_to_arrive(choice);
	if (msg)
		return take(choice, msg);
	ghosts_absorb(choice->rx, receive);
	return true;
}

/* A message that was settled before this time cannot be the receive's. */
static int64_t evidence_for(const struct pending_msg *msg, const struct match_event *receive)
{
	return msg_length(msg) == LONG ? receive->receive.begin : receive->receive.idle;
}

/* Returns the only candidate that the times allow, if no hidden message could be one too. */
static struct pending_msg *only_possible(const struct choice *choice)
{
	const int64_t *hidden = choice->source ? choice->source->hidden : choice->rx->hidden;
	const struct matcher *matcher = choice->matcher;
	struct pending_msg *only = NULL;

	if (choice->blind || choice->receive->receive.begin <= choice->rx->lost_at ||
	    choice->receive->flags & (MATCH_UNORDERED | MATCH_ANY_ORDER))
		return NULL;
	for (size_t i = 0; i < matcher->candidate_count; i++) {
		struct pending_msg *msg = matcher->candidates[i];

		if (msg_settled(msg) < evidence_for(msg, choice->receive))
			continue;
		if (only)
			return NULL;
		only = msg;
	}
	return only && only->sent &&
			       hidden[msg_length(only)] < evidence_for(only, choice->receive) ?
		       only :
		       NULL;
}

/* Whatever is before it in the lane has been taken, and all that came after it is there. */
static bool resynchronise(const struct choice *choice, struct pending_msg *msg)
{
	struct tag_queue *queue = msg->queue;
	bool is_ordered = !is_unordered(msg, choice->receive);

	for (struct pending_msg *other = TAILQ_FIRST(&queue->msgs), *next; other != msg;
	     other = next) {
		next = TAILQ_NEXT(other, link);
		if (is_ordered || msg_settled(other) < choice->receive->receive.idle)
			msg_drop(other, UNJOINED_LOST);
	}
	if (msg->epoch == route_epoch(msg->source) && msg == TAILQ_FIRST(&queue->msgs))
		queue->synced = msg->epoch;
	return take(choice, msg);
}

/* Keeps the lanes short, and leaves them as little as possible that is not really there. */
static void hide_candidates(const struct choice *choice)
{
	const struct matcher *matcher = choice->matcher;
	struct tag_queue *queue = choice->source ? lane_of(choice->source, choice->receive->traffic,
							   choice->receive->tag) :
						   NULL;

	for (struct pending_msg *msg = queue ? TAILQ_FIRST(&queue->msgs) : NULL, *next;
	     msg && was_there(msg, choice->receive); msg = next) {
		next = TAILQ_NEXT(msg, link);
		msg_hide(msg);
	}
	for (size_t i = 0; !choice->source && i < matcher->candidate_count; i++) {
		struct pending_msg *msg = matcher->candidates[i];

		if (!route_epoch(msg->source))
			route_doubt(msg->source);
		msg->queue->synced = 0;
		msg_hide(msg);
	}
}

static bool choose_in_doubt(const struct choice *choice)
{
	struct pending_msg *only;

	gather(choice, true);
	if (awaits_a_send(choice))
		return false;
	only = only_possible(choice);
	/* Its end comes after that of any hidden one before it. */
	if (only && msg_settled(only) == UNSETTLED && may_wait(choice, NULL, GLANCE_NS))
		return false;
	if (only && msg_settled(only) != UNSETTLED && !ghosts_of(choice->rx, choice->receive))
		return resynchronise(choice, only);
	hide_candidates(choice);
	if (ghosts_of(choice->rx, choice->receive))
		inbox_doubt(choice->rx);
	return give_up(choice);
}

/* A write completes as it arrives, so a moment at which nothing was waiting ends all doubt. */
static bool choose_write_in_doubt(const struct choice *choice)
{
	const int64_t *hidden = choice->source ? choice->source->hidden : choice->rx->hidden;
	struct ambiguous_set *ambiguous = ghosts_of(choice->rx, choice->receive);
	int64_t idle = choice->receive->receive.idle;
	struct matcher *matcher = choice->matcher;

	gather(choice, true);
	for (size_t i = 0; i < matcher->candidate_count; i++)
		if (msg_settled(matcher->candidates[i]) < idle)
			msg_drop(matcher->candidates[i], UNJOINED_LOST);
	if (ambiguous && ambiguous->settled < idle)
		ghosts_remove(choice->rx, ambiguous);
	if (choice->blind || MAX(hidden[SHORT], choice->rx->lost_at) >= idle)
		return give_up(choice);
	return choose_by_order(choice);
}

/* Open MPI sends the source's rank as immediate data, so no other sender's message is like it. */
static struct src_queue *route_by_rank(const struct rx_ctx *rx, const struct match_event *receive)
{
	struct src_queue *source;

	if (!runtime_of(process_of(rx->endpoint))->sends_rank_as_data ||
	    receive->traffic != TRAFFIC_TAGGED || !(receive->flags & MATCH_HAS_DATA))
		return NULL;
	LIST_FOREACH(source, &rx->active, active_link) {
		const struct tag_queue *queue =
			source->sender && (uint64_t)process_of(source->sender)->rank ==
						  receive->data ?
				lane_of(source, receive->traffic, receive->tag) :
				NULL;
		const struct pending_msg *first = queue ? TAILQ_FIRST(&queue->msgs) : NULL;

		if (first && first->sent && first->send.flags & MATCH_HAS_DATA &&
		    first->send.data == receive->data)
			return source;
	}
	return NULL;
}

static bool choose_for_sender(const struct choice *choice)
{
	const struct match_event *receive = choice->receive;
	const struct tag_queue *queue = lane_of(choice->source, receive->traffic, receive->tag);
	struct pending_msg *first = queue ? TAILQ_FIRST(&queue->msgs) : NULL;
	bool sure = is_sure(choice->source, queue);
	bool is_plain = sure && first && !(receive->flags & MATCH_ANY_ORDER && !first->arrived) &&
			!is_unordered(first, receive) && !ghosts_of(choice->rx, receive);

	if (is_plain && first->sent && fits(first, receive) && was_there(first, receive))
		return take(choice, first);
	if (!is_plain && !(first && first->arrived) && may_wait(choice, choice->source, GLANCE_NS))
		return false;
	if (sure)
		return choose_by_order(choice);
	return receive->traffic == TRAFFIC_WRITE ? choose_write_in_doubt(choice) :
						   choose_in_doubt(choice);
}

/* libfabric's own events name the message. */
static bool choose_by_number(const struct choice *choice)
{
	struct pending_msg *msg = msg_numbered(choice->source, choice->receive->msg_id);

	if (msg && msg->sent && msg->send.len == choice->receive->len &&
	    was_there(msg, choice->receive))
		return take(choice, msg);
	return !may_wait(choice, choice->source->sender ? NULL : choice->source, PATIENCE_NS) &&
	       give_up(choice);
}

bool choice_make(struct rx_ctx *rx, const struct match_event *receive, bool now)
{
	struct choice choice = { rx, rx->matcher, receive, .now = now };
	const struct endpoint *endpoint = rx->endpoint;
	bool is_blind;

	choice.source = receive->src == PEER_UNSPEC ? route_by_rank(rx, receive) :
						      route_from(rx, receive->src);
	if (choice.source)
		return receive->flags & MATCH_HAS_MSG_ID ? choose_by_number(&choice) :
							   choose_for_sender(&choice);

	is_blind = choice.matcher->job->has_headerless_endpoint || endpoint->has_local_peers ||
		   receive->traffic == TRAFFIC_WRITE;
	if ((is_blind || (choice.matcher->lossy && receive->receive.end >= rx->whole_until)) &&
	    may_wait(&choice, NULL, GLANCE_NS))
		return false;
	choice.blind = is_blind && (choice.matcher->lossy || endpoint->has_untraced_peers);
	if (!choice.blind && !rx->has_doubts)
		return choose_by_order(&choice);
	return receive->traffic == TRAFFIC_WRITE ? choose_write_in_doubt(&choice) :
						   choose_in_doubt(&choice);
}
