/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Messages that wait for their receive. Where there are headers, arrivals fill the lanes, and each
 * finds its send by msg_id. Where there are none, the sends fill them.
 */

#include "config.h"

#include <sys/param.h>

#include "model/join.h"

/* Empty lanes that are kept for each receiver, because they are known to be right. */
#define EMPTY_LANES_MAX 4096

/* In the low bit of a route's address. */
enum {
	BY_MSG_ID,
	BY_OP
};

static struct hash_table *parcels_of(const struct route *route)
{
	return &route->inbox->joiner->parcels;
}

struct lane *lane_of(const struct route *route, enum traffic traffic, uint64_t tag)
{
	return hash_table_get(&route->inbox->joiner->lanes, (uintptr_t)route | traffic, tag);
}

struct parcel *parcel_numbered(const struct route *route, uint32_t msg_id)
{
	return hash_table_get(parcels_of(route), (uintptr_t)route | BY_MSG_ID, msg_id);
}

static void free_lane(struct lane *lane)
{
	hash_table_remove(&lane->route->inbox->joiner->lanes,
			  (uintptr_t)lane->route | lane->traffic, lane->tag);
	LIST_REMOVE(lane, link);
	free(lane);
}

static void enter_lane(struct parcel *parcel, enum traffic traffic, uint64_t tag)
{
	struct route *route = parcel->route;
	struct lane *lane = lane_of(route, traffic, tag);

	if (lane) {
		route->inbox->empty_lanes -= TAILQ_EMPTY(&lane->parcels);
	} else {
		lane = memory_resize(NULL, 1, sizeof(*lane));
		*lane = (struct lane){ .route = route, .tag = tag, .traffic = traffic };
		TAILQ_INIT(&lane->parcels);
		LIST_INSERT_HEAD(&route->lanes, lane, link);
		hash_table_put(&route->inbox->joiner->lanes, (uintptr_t)route | traffic, tag, lane);
	}
	TAILQ_INSERT_TAIL(&lane->parcels, parcel, link);
	parcel->lane = lane;
	parcel->epoch = route_epoch(route);
	route->inbox->in_lanes++;
	if (!route->in_lanes++)
		LIST_INSERT_HEAD(&route->inbox->active, route, active_link);
}

static void leave_lane(struct parcel *parcel)
{
	struct route *route = parcel->route;
	struct lane *lane = parcel->lane;

	TAILQ_REMOVE(&lane->parcels, parcel, link);
	route->inbox->in_lanes--;
	if (!--route->in_lanes)
		LIST_REMOVE(route, active_link);
	if (!TAILQ_EMPTY(&lane->parcels))
		return;
	if (lane->synced && lane->synced == route_epoch(route) &&
	    route->inbox->empty_lanes < EMPTY_LANES_MAX)
		route->inbox->empty_lanes++;
	else
		free_lane(lane);
}

static struct parcel *new_parcel(struct route *route)
{
	struct parcel *parcel = memory_resize(NULL, 1, sizeof(*parcel));

	parcel->route = route;
	parcel->lane = NULL;
	parcel->sent = parcel->arrived = parcel->numbered = parcel->found_by_op = parcel->failed =
		false;
	parcel->send_end = NO_TIME;
	parcel->epoch = route_epoch(route);
	route->inbox->parcel_count++;
	return parcel;
}

void parcel_remove(struct parcel *parcel)
{
	struct route *route = parcel->route;

	if (parcel->numbered)
		hash_table_remove(parcels_of(route), (uintptr_t)route | BY_MSG_ID, parcel->msg_id);
	if (parcel->found_by_op)
		hash_table_remove(parcels_of(route), (uintptr_t)route | BY_OP, parcel->send.op);
	if (parcel->lane)
		leave_lane(parcel);
	else
		TAILQ_REMOVE(&route->unarrived, parcel, link);
	route->inbox->parcel_count--;
	free(parcel);
}

void parcel_drop(struct parcel *parcel, enum stray_cause cause)
{
	if (parcel->failed)
		cause = STRAY_FAILED;
	else if (cause == STRAY_UNRECEIVED && parcel->epoch != route_epoch(parcel->route))
		cause = STRAY_LOST;
	if (parcel->sent)
		join_stray(parcel->route->inbox->joiner, OP_SEND, cause, parcel->send.send.begin);
	parcel_remove(parcel);
}

/* With `by_shm`, just those, and uncounted. */
static void clear_lanes(struct route *route, enum stray_cause cause, bool by_shm)
{
	for (struct lane *lane = LIST_FIRST(&route->lanes), *next_lane; lane; lane = next_lane) {
		next_lane = LIST_NEXT(lane, link);
		for (struct parcel *parcel = TAILQ_FIRST(&lane->parcels), *next; parcel;
		     parcel = next) {
			next = TAILQ_NEXT(parcel, link);
			if (!by_shm && parcel->epoch != route_epoch(route))
				parcel_hide(parcel);
			else if (!by_shm)
				parcel_drop(parcel, cause);
			else if (parcel->protocol == PROTOCOL_SHM)
				parcel_remove(parcel);
		}
	}
}

void lanes_drop_all(struct route *route, enum stray_cause cause)
{
	clear_lanes(route, cause, false);
	for (struct parcel *parcel = TAILQ_FIRST(&route->unarrived), *next; parcel; parcel = next) {
		next = TAILQ_NEXT(parcel, link);
		parcel_drop(parcel, cause);
	}
}

void lanes_free_empty(struct route *route)
{
	for (struct lane *lane = LIST_FIRST(&route->lanes), *next;
	     lane && route->inbox->empty_lanes; lane = next) {
		next = LIST_NEXT(lane, link);
		if (TAILQ_EMPTY(&lane->parcels)) {
			route->inbox->empty_lanes--;
			free_lane(lane);
		}
	}
}

/* Sends that were taken for shm are told of again, with their packets. */
static void note_device(struct route *route)
{
	if (route->by_shm)
		clear_lanes(route, STRAY_LOST, true);
	route->by_shm = false;
	route->by_device = true;
}

/* Returns the one that has the other half of this msg_id, or else a new one in no list. */
static struct parcel *other_half(struct route *route, uint32_t msg_id, bool is_send)
{
	struct parcel *parcel = parcel_numbered(route, msg_id);

	if (parcel && !(is_send ? parcel->sent : parcel->arrived))
		return parcel;
	if (parcel) {
		hash_table_remove(parcels_of(route), (uintptr_t)route | BY_MSG_ID, msg_id);
		parcel->numbered = false;
	}
	parcel = new_parcel(route);
	parcel->numbered = true;
	parcel->msg_id = msg_id;
	hash_table_put(parcels_of(route), (uintptr_t)route | BY_MSG_ID, msg_id, parcel);
	return parcel;
}

/* A lane of arrivals is none the worse for sends that were lost, but their ends are no longer sure
 * to be seen. */
static void note_sender(struct route *route, const struct half *half, bool has_header)
{
	int64_t lost_at = half->send.lost_at;

	route->threaded |= half->flags & HALF_THREADED;
	if (lost_at == NO_TIME)
		return;
	lost_at += route_error(route, lost_at);
	route_hide(route, LONG, lost_at);
	if (has_header || half->send.lost_at <= route->sender_lost_at)
		return;
	route->sender_lost_at = half->send.lost_at;
	route_doubt(route);
	route_hide(route, SHORT, lost_at + (half->flags & HALF_SHM ? 0 : QUIET_NS));
}

void lanes_take_send(struct route *route, const struct half *send)
{
	struct joiner *joiner = route->inbox->joiner;
	bool numbered = send->flags & HALF_NUMBERED;
	struct parcel *parcel, *other;

	if (send->flags & HALF_FAILED)
		return join_stray(joiner, OP_SEND, send->cause, send->send.begin);
	if (send->flags & HALF_SHM && route->by_device)
		return;
	if (send->flags & HALF_SHM)
		route->by_shm = true;
	else
		note_device(route);
	note_sender(route, send, numbered);
	route->latest_begin = MAX(route->latest_begin, send->send.begin);
	if (numbered && joiner->outlet->sink->packet)
		labels_name(route, send);

	parcel = numbered ? other_half(route, send->msg_id, true) : new_parcel(route);
	parcel->sent = true;
	parcel->send = *send;
	if (!parcel->arrived)
		parcel->protocol = send->protocol;
	if (!numbered)
		enter_lane(parcel, send->traffic, send->tag);
	else if (!parcel->arrived)
		TAILQ_INSERT_TAIL(&route->unarrived, parcel, link);
	if (numbered && send->protocol <= PROTOCOL_MEDIUM)
		return;
	other = hash_table_put(parcels_of(route), (uintptr_t)route | BY_OP, send->op, parcel);
	parcel->found_by_op = true;
	if (other)
		other->found_by_op = false;
}

void lanes_take_send_end(struct route *route, const struct half *end)
{
	struct parcel *parcel =
		end->flags & HALF_NUMBERED ?
			parcel_numbered(route, end->msg_id) :
			hash_table_get(parcels_of(route), (uintptr_t)route | BY_OP, end->op);
	bool has_header = route->inbox->endpoint->headers && route->sender &&
			  route->sender->headers && !route->by_shm;
	int64_t time = end->at + route_error(route, end->at);

	note_sender(route, end, has_header);
	if (parcel && end->flags & HALF_FAILED)
		parcel->failed = true;
	if (parcel)
		parcel->send_end = time;
	else
		route_hide(route, has_header ? LONG : length_on(route, end->len), time);
	/* It may have been delivered all the same. */
	if (end->flags & HALF_FAILED && !has_header)
		route_doubt(route);
}

void lanes_take_arrival(struct route *route, const struct half *arrival)
{
	struct parcel *parcel;

	note_device(route);
	if (arrival->traffic == TRAFFIC_WRITE)
		return requests_add(route, arrival);
	/* Arrivals come in order, so those of earlier sends were lost. */
	while ((parcel = TAILQ_FIRST(&route->unarrived)) &&
	       (int32_t)(parcel->msg_id - arrival->msg_id) < 0)
		parcel_drop(parcel, STRAY_LOST);
	parcel = other_half(route, arrival->msg_id, false);
	if (parcel->sent)
		TAILQ_REMOVE(&route->unarrived, parcel, link);
	parcel->arrived = route->has_delivered = true;
	parcel->protocol = arrival->protocol;
	parcel->arrival = arrival->packet;
	parcel->gap_begin = arrival->gap_begin;
	parcel->gap_end = arrival->gap_end;
	parcel->released = parcel->latest = arrival->at;
	enter_lane(parcel, arrival->traffic, arrival->tag);
}

void lanes_take_more(struct route *route, const struct half *arrival)
{
	struct parcel *parcel = parcel_numbered(route, arrival->msg_id);

	if (!parcel || !parcel->arrived) {
		/* It has become a ghost, or its first packet came while events were being lost. */
		if (!LIST_EMPTY(&route->inbox->ghosts))
			return;
		if (!route_epoch(route))
			route_doubt(route);
		route_hide(route, arrival->protocol == PROTOCOL_MEDIUM ? SHORT : LONG, arrival->at);
		return;
	}
	parcel->latest = arrival->at;
	parcel->protocol = arrival->protocol;
}
