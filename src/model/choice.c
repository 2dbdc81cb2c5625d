/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Finds the message that a receive took. No event says so, but libfabric's rules of matching do. */

#include "config.h"

#include <sys/param.h>

#include "model/join.h"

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
	struct inbox *inbox;
	struct joiner *joiner;
	const struct half *receive;
	/* NULL if it may be from anyone. */
	struct route *route;
	/* Some sender's messages show only by that sender's own events. */
	bool blind, now;
};

static bool fits(const struct parcel *parcel, const struct half *receive)
{
	const struct half *send = &parcel->send;

	if (!parcel->sent)
		return true;
	if (send->traffic != receive->traffic || send->tag != receive->tag ||
	    (receive->len != NO_SIZE && send->len != receive->len))
		return false;
	return !(receive->flags & HALF_DATA) ||
	       (send->flags & HALF_DATA && (uint32_t)send->data == (uint32_t)receive->data);
}

static bool was_there(const struct parcel *parcel, const struct half *receive)
{
	int64_t end = receive->receive.end;

	return parcel->arrived ? parcel->released <= end :
				 parcel->send.send.begin - route_error(parcel->route, end) <= end;
}

/* Messages of several packets can end in any order, and a loose receive has only that to go by. */
static bool is_unordered(const struct parcel *parcel, const struct half *receive)
{
	if (receive->flags & HALF_LOOSE &&
	    (parcel->arrived ? parcel->protocol != PROTOCOL_EAGER : parcel->send.len > EAGER_MAX) &&
	    fits(parcel, receive))
		return true;
	return receive->flags & HALF_UNORDERED || receive->traffic == TRAFFIC_WRITE ||
	       (!parcel->arrived && parcel->send.flags & HALF_UNORDERED);
}

static bool is_sure(const struct route *route, const struct lane *lane)
{
	return !route_epoch(route) || (lane && lane->synced == route_epoch(route));
}

/* A thread that has begun a later send has told of all before it. */
static bool has_moved_on(const struct route *route, const struct half *receive)
{
	int64_t end = receive->receive.end;

	return !route->sender ||
	       (!route->threaded && route->latest_begin - route_error(route, end) > end);
}

static bool may_wait(const struct choice *choice, const struct route *route, int64_t span)
{
	return !choice->now && choice->joiner->now - choice->receive->receive.end <= span &&
	       !(route && has_moved_on(route, choice->receive));
}

static void add_candidate(struct joiner *joiner, struct parcel *parcel)
{
	if (joiner->candidate_count == joiner->candidate_room) {
		joiner->candidate_room = 2 * joiner->candidate_room + 16;
		joiner->candidates =
			memory_resize(joiner->candidates, joiner->candidate_room, sizeof(void *));
	}
	joiner->candidates[joiner->candidate_count++] = parcel;
}

static void gather_lane(const struct choice *choice, const struct route *route, bool all)
{
	const struct half *receive = choice->receive;
	struct lane *lane = lane_of(route, receive->traffic, receive->tag);
	size_t beyond = 0, before = choice->joiner->candidate_count;

	for (struct parcel *parcel = lane ? TAILQ_FIRST(&lane->parcels) : NULL;
	     parcel && was_there(parcel, receive); parcel = TAILQ_NEXT(parcel, link)) {
		bool found = fits(parcel, receive);

		if (found)
			add_candidate(choice->joiner, parcel);
		if (all)
			continue;
		if (is_unordered(parcel, receive) ?
			    choice->joiner->candidate_count > before && ++beyond > OVERTAKERS_MAX :
			    (found && parcel->sent) ||
				    !(receive->flags & (HALF_LOOSE | HALF_PASSING)))
			break;
	}
}

/* With `all`, each that fits, and not just those that the order allows. */
static void gather(const struct choice *choice, bool all)
{
	const struct route *route;

	choice->joiner->candidate_count = 0;
	if (choice->route)
		gather_lane(choice, choice->route, all);
	else
		LIST_FOREACH(route, &choice->inbox->active, active_link)
			gather_lane(choice, route, all);
}

static bool awaits_a_send(const struct choice *choice)
{
	const struct joiner *joiner = choice->joiner;

	for (size_t i = 0; i < joiner->candidate_count; i++)
		if (!joiner->candidates[i]->sent &&
		    may_wait(choice, joiner->candidates[i]->route, PATIENCE_NS))
			return true;
	return false;
}

static bool give_up(const struct choice *choice)
{
	const struct inbox *inbox = choice->inbox;
	bool untraced = choice->route ? !choice->route->sender :
					inbox->endpoint->has_strangers && !inbox->has_doubts;

	join_stray(choice->joiner, OP_RECV, untraced ? STRAY_UNTRACED : STRAY_LOST,
		   choice->receive->receive.end);
	return true;
}

static bool take(const struct choice *choice, struct parcel *parcel)
{
	if (parcel->sent)
		deliver(parcel, choice->receive);
	else
		join_stray(choice->joiner, OP_RECV,
			   parcel->route->sender ? STRAY_LOST : STRAY_UNTRACED,
			   choice->receive->receive.end);
	parcel_remove(parcel);
	return true;
}

/* Among several senders, the first to arrive wins, unless several were waiting in a libfabric that
 * goes by peer. */
static struct parcel *first_to_arrive(const struct choice *choice)
{
	const struct endpoint *endpoint = choice->inbox->endpoint;
	const struct joiner *joiner = choice->joiner;
	struct parcel *first = NULL;
	size_t waiting = 0;
	bool tie = false;

	for (size_t i = 0; i < joiner->candidate_count; i++) {
		struct parcel *parcel = joiner->candidates[i];

		if (!parcel->arrived)
			return NULL;
		waiting += parcel->released <= choice->receive->receive.returned;
		if (!first || parcel->released <= first->released) {
			tie = first && parcel->released == first->released;
			first = parcel;
		}
	}
	if (waiting > 1 && process_of(endpoint)->libfabric >= LIBFABRIC_BY_PEER &&
	    endpoint->caps & CAP_DIRECTED_RECV)
		return NULL;
	return tie || choice->receive->flags & (HALF_UNORDERED | HALF_LOOSE) ? NULL : first;
}

static bool choose_by_order(const struct choice *choice)
{
	struct joiner *joiner = choice->joiner;
	const struct half *receive = choice->receive;
	bool haunted = ghosts_of(choice->inbox, receive);
	struct parcel *parcel;

	gather(choice, false);
	if (awaits_a_send(choice) ||
	    (!joiner->candidate_count && !haunted && may_wait(choice, choice->route, PATIENCE_NS)))
		return false;
	if (!joiner->candidate_count && !haunted) {
		/* The lanes are not what they seemed. */
		if (receive->traffic != TRAFFIC_WRITE && choice->route && choice->route->sender)
			route_doubt(choice->route);
		else if (receive->traffic != TRAFFIC_WRITE && !choice->route)
			inbox_doubt(choice->inbox);
		return give_up(choice);
	}
	parcel = haunted		      ? NULL :
		 joiner->candidate_count == 1 ? *joiner->candidates :
						first_to_arrive(choice);
	if (parcel)
		return take(choice, parcel);
	ghosts_absorb(choice->inbox, receive);
	return true;
}

/* A message that was settled before this time cannot be the receive's. */
static int64_t evidence_for(const struct parcel *parcel, const struct half *receive)
{
	return parcel_length(parcel) == LONG ? receive->receive.begin : receive->receive.idle;
}

/* Returns the only candidate that the times allow, if no hidden message could be one too. */
static struct parcel *only_possible(const struct choice *choice)
{
	const int64_t *hidden = choice->route ? choice->route->hidden : choice->inbox->hidden;
	const struct joiner *joiner = choice->joiner;
	struct parcel *only = NULL;

	if (choice->blind || choice->receive->receive.begin <= choice->inbox->lost_at ||
	    choice->receive->flags & (HALF_UNORDERED | HALF_LOOSE))
		return NULL;
	for (size_t i = 0; i < joiner->candidate_count; i++) {
		struct parcel *parcel = joiner->candidates[i];

		if (parcel_settled(parcel) < evidence_for(parcel, choice->receive))
			continue;
		if (only)
			return NULL;
		only = parcel;
	}
	return only && only->sent &&
			       hidden[parcel_length(only)] < evidence_for(only, choice->receive) ?
		       only :
		       NULL;
}

/* Whatever is before it in the lane has been taken, and all that came after it is there. */
static bool resynchronise(const struct choice *choice, struct parcel *parcel)
{
	struct lane *lane = parcel->lane;
	bool is_ordered = !is_unordered(parcel, choice->receive);

	for (struct parcel *other = TAILQ_FIRST(&lane->parcels), *next; other != parcel;
	     other = next) {
		next = TAILQ_NEXT(other, link);
		if (is_ordered || parcel_settled(other) < choice->receive->receive.idle)
			parcel_drop(other, STRAY_LOST);
	}
	if (parcel->epoch == route_epoch(parcel->route) && parcel == TAILQ_FIRST(&lane->parcels))
		lane->synced = parcel->epoch;
	return take(choice, parcel);
}

/* Keeps the lanes short, and leaves them as little as possible that is not really there. */
static void hide_candidates(const struct choice *choice)
{
	const struct joiner *joiner = choice->joiner;
	struct lane *lane = choice->route ? lane_of(choice->route, choice->receive->traffic,
						    choice->receive->tag) :
					    NULL;

	for (struct parcel *parcel = lane ? TAILQ_FIRST(&lane->parcels) : NULL, *next;
	     parcel && was_there(parcel, choice->receive); parcel = next) {
		next = TAILQ_NEXT(parcel, link);
		parcel_hide(parcel);
	}
	for (size_t i = 0; !choice->route && i < joiner->candidate_count; i++) {
		struct parcel *parcel = joiner->candidates[i];

		if (!route_epoch(parcel->route))
			route_doubt(parcel->route);
		parcel->lane->synced = 0;
		parcel_hide(parcel);
	}
}

static bool choose_in_doubt(const struct choice *choice)
{
	struct parcel *only;

	gather(choice, true);
	if (awaits_a_send(choice))
		return false;
	only = only_possible(choice);
	/* Its end comes after that of any hidden one before it. */
	if (only && parcel_settled(only) == UNSETTLED && may_wait(choice, NULL, GLANCE_NS))
		return false;
	if (only && parcel_settled(only) != UNSETTLED && !ghosts_of(choice->inbox, choice->receive))
		return resynchronise(choice, only);
	hide_candidates(choice);
	if (ghosts_of(choice->inbox, choice->receive))
		inbox_doubt(choice->inbox);
	return give_up(choice);
}

/* A write completes as it arrives, so a moment at which nothing was waiting ends all doubt. */
static bool choose_write_in_doubt(const struct choice *choice)
{
	const int64_t *hidden = choice->route ? choice->route->hidden : choice->inbox->hidden;
	struct ghosts *ghosts = ghosts_of(choice->inbox, choice->receive);
	int64_t idle = choice->receive->receive.idle;
	struct joiner *joiner = choice->joiner;

	gather(choice, true);
	for (size_t i = 0; i < joiner->candidate_count; i++)
		if (parcel_settled(joiner->candidates[i]) < idle)
			parcel_drop(joiner->candidates[i], STRAY_LOST);
	if (ghosts && ghosts->settled < idle)
		ghosts_remove(choice->inbox, ghosts);
	if (choice->blind || MAX(hidden[SHORT], choice->inbox->lost_at) >= idle)
		return give_up(choice);
	return choose_by_order(choice);
}

/* Open MPI sends the source's rank as immediate data, so no other sender's message is like it. */
static struct route *route_by_rank(const struct inbox *inbox, const struct half *receive)
{
	struct route *route;

	if (!process_of(inbox->endpoint)->open_mpi || receive->traffic != TRAFFIC_TAGGED ||
	    !(receive->flags & HALF_DATA))
		return NULL;
	LIST_FOREACH(route, &inbox->active, active_link) {
		const struct lane *lane =
			route->sender &&
					(uint64_t)process_of(route->sender)->rank == receive->data ?
				lane_of(route, receive->traffic, receive->tag) :
				NULL;
		const struct parcel *first = lane ? TAILQ_FIRST(&lane->parcels) : NULL;

		if (first && first->sent && first->send.flags & HALF_DATA &&
		    first->send.data == receive->data)
			return route;
	}
	return NULL;
}

static bool choose_for_sender(const struct choice *choice)
{
	const struct half *receive = choice->receive;
	const struct lane *lane = lane_of(choice->route, receive->traffic, receive->tag);
	struct parcel *first = lane ? TAILQ_FIRST(&lane->parcels) : NULL;
	bool sure = is_sure(choice->route, lane);
	bool is_plain = sure && first && !(receive->flags & HALF_LOOSE && !first->arrived) &&
			!is_unordered(first, receive) && !ghosts_of(choice->inbox, receive);

	if (is_plain && first->sent && fits(first, receive) && was_there(first, receive))
		return take(choice, first);
	if (!is_plain && !(first && first->arrived) && may_wait(choice, choice->route, GLANCE_NS))
		return false;
	if (sure)
		return choose_by_order(choice);
	return receive->traffic == TRAFFIC_WRITE ? choose_write_in_doubt(choice) :
						   choose_in_doubt(choice);
}

/* libfabric's own events name the message. */
static bool choose_by_number(const struct choice *choice)
{
	struct parcel *parcel = parcel_numbered(choice->route, choice->receive->msg_id);

	if (parcel && parcel->sent && parcel->send.len == choice->receive->len &&
	    was_there(parcel, choice->receive))
		return take(choice, parcel);
	return !may_wait(choice, choice->route->sender ? NULL : choice->route, PATIENCE_NS) &&
	       give_up(choice);
}

bool choice_make(struct inbox *inbox, const struct half *receive, bool now)
{
	struct choice choice = { inbox, inbox->joiner, receive, .now = now };
	const struct endpoint *endpoint = inbox->endpoint;
	bool is_blind;

	choice.route = receive->from == ANYONE ? route_by_rank(inbox, receive) :
						 route_from(inbox, receive->from);
	if (choice.route)
		return receive->flags & HALF_NUMBERED ? choose_by_number(&choice) :
							choose_for_sender(&choice);

	is_blind = choice.joiner->job->has_blind || endpoint->has_neighbours ||
		   receive->traffic == TRAFFIC_WRITE;
	if ((is_blind || (choice.joiner->lossy && receive->receive.end >= inbox->whole_until)) &&
	    may_wait(&choice, NULL, GLANCE_NS))
		return false;
	choice.blind = is_blind && (choice.joiner->lossy || endpoint->has_strangers);
	if (!choice.blind && !inbox->has_doubts)
		return choose_by_order(&choice);
	return receive->traffic == TRAFFIC_WRITE ? choose_write_in_doubt(&choice) :
						   choose_in_doubt(&choice);
}
