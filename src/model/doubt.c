/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * What is not known of the lanes. After a loss they may lack messages, which are hidden, and hold
 * some that were taken unseen. After an ambiguous receive, some messages are ghosts.
 */

#include "config.h"

#include <sys/param.h>

#include "model/join.h"

/* libfabric's default for the longest medium message. */
#define MEDIUM_MAX 65536

enum length length_on(const struct route *route, uint64_t bytes)
{
	return bytes > MEDIUM_MAX && route->inbox->endpoint->gid && !route->by_shm ? LONG : SHORT;
}

enum length parcel_length(const struct parcel *parcel)
{
	if (parcel->arrived)
		return parcel->protocol > PROTOCOL_MEDIUM ? LONG : SHORT;
	return parcel->send.traffic == TRAFFIC_WRITE ? SHORT :
						       length_on(parcel->route, parcel->send.len);
}

int64_t parcel_settled(const struct parcel *parcel)
{
	const struct half *send = &parcel->send;

	if (parcel->arrived && parcel_length(parcel) == SHORT)
		return parcel->latest;
	if (parcel->protocol == PROTOCOL_SHM && send->len <= EAGER_MAX)
		return send->at;
	if (parcel->send_end != NO_TIME)
		return parcel->send_end;
	if (parcel->arrived || send->len > MEDIUM_MAX)
		return UNSETTLED;
	return send->at + route_error(parcel->route, send->at) + QUIET_NS;
}

void route_hide(struct route *route, enum length length, int64_t time)
{
	route->hidden[length] = MAX(route->hidden[length], time);
	route->inbox->hidden[length] = MAX(route->inbox->hidden[length], time);
}

/* One that is not settled yet shows later, by an end that belongs to no parcel. */
void parcel_hide(struct parcel *parcel)
{
	int64_t settled = parcel_settled(parcel);

	if (settled != UNSETTLED)
		route_hide(parcel->route, parcel_length(parcel), settled);
	parcel_drop(parcel, STRAY_LOST);
}

/* Ghosts belong to no route, so a doubt about one is then a doubt about all. */
void route_doubt(struct route *route)
{
	route->epoch++;
	route->inbox->has_doubts = true;
	lanes_free_empty(route);
	if (!LIST_EMPTY(&route->inbox->ghosts))
		inbox_doubt(route->inbox);
}

void inbox_doubt(struct inbox *inbox)
{
	struct route *route;

	inbox->epoch++;
	inbox->has_doubts = true;
	inbox->lost_at = MAX(inbox->lost_at, inbox->joiner->now);
	for (route = LIST_FIRST(&inbox->routes); route && inbox->empty_lanes;
	     route = LIST_NEXT(route, link))
		lanes_free_empty(route);
	for (struct ghosts *ghosts = LIST_FIRST(&inbox->ghosts), *next; ghosts; ghosts = next) {
		next = LIST_NEXT(ghosts, link);
		inbox->lost_at = MAX(inbox->lost_at, ghosts->settled);
		ghosts_remove(inbox, ghosts);
	}
}

static struct ghosts *any_ghosts(const struct inbox *inbox, const struct half *receive)
{
	return LIST_EMPTY(&inbox->ghosts) ?
		       NULL :
		       hash_table_get(&inbox->joiner->ghosts, (uintptr_t)inbox | receive->traffic,
				      receive->tag);
}

struct ghosts *ghosts_of(const struct inbox *inbox, const struct half *receive)
{
	struct ghosts *ghosts = any_ghosts(inbox, receive);

	if (!ghosts ||
	    (ghosts->len != NO_SIZE && receive->len != NO_SIZE && ghosts->len != receive->len))
		return NULL;
	return ghosts->has_data && receive->flags & HALF_DATA && ghosts->data != receive->data ?
		       NULL :
		       ghosts;
}

void ghosts_remove(struct inbox *inbox, struct ghosts *ghosts)
{
	hash_table_remove(&inbox->joiner->ghosts, (uintptr_t)inbox | ghosts->traffic, ghosts->tag);
	LIST_REMOVE(ghosts, link);
	free(ghosts);
}

/* Only their number matters: once as many receives have ended, the lanes are certain again. */
void ghosts_absorb(struct inbox *inbox, const struct half *receive)
{
	struct ghosts *ghosts = any_ghosts(inbox, receive);
	struct joiner *joiner = inbox->joiner;
	bool has_data = receive->flags & HALF_DATA;

	if (!ghosts) {
		ghosts = memory_resize(NULL, 1, sizeof(*ghosts));
		*ghosts = (struct ghosts){ .tag = receive->tag,
					   receive->len,
					   receive->data,
					   .traffic = receive->traffic,
					   .has_data = has_data };
		LIST_INSERT_HEAD(&inbox->ghosts, ghosts, link);
		hash_table_put(&joiner->ghosts, (uintptr_t)inbox | receive->traffic, receive->tag,
			       ghosts);
	}
	for (size_t i = 0; i < joiner->candidate_count; i++) {
		struct parcel *parcel = joiner->candidates[i];
		int64_t settled = parcel_settled(parcel);

		ghosts->len =
			parcel->sent && parcel->send.len == ghosts->len ? ghosts->len : NO_SIZE;
		ghosts->has_data &= has_data && parcel->sent && ghosts->data == receive->data;
		ghosts->settled =
			MAX(ghosts->settled, settled == UNSETTLED ? joiner->now : settled);
		ghosts->count++;
		parcel_drop(parcel, STRAY_AMBIGUOUS);
	}
	if (!--ghosts->count)
		ghosts_remove(inbox, ghosts);
	join_stray(joiner, OP_RECV, STRAY_AMBIGUOUS, receive->receive.end);
}
