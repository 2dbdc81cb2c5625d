/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * What is not known of the lanes. After a loss they may lack messages, which are hidden, and hold
 * some that were taken unseen. After an ambiguous receive, some messages are ghosts.
 */

#include "config.h"

#include <sys/param.h>

#include "model/match/matcher.h"

/* libfabric's default for the longest medium message. */
#define MEDIUM_MAX 65536

enum length length_on(const struct src_queue *source, uint64_t bytes)
{
	return bytes > MEDIUM_MAX && source->rx->endpoint->gid && !source->by_shm ? LONG : SHORT;
}

enum length msg_length(const struct pending_msg *msg)
{
	if (msg->arrived)
		return msg->protocol > PROTOCOL_MEDIUM ? LONG : SHORT;
	return msg->send.traffic == TRAFFIC_WRITE ? SHORT : length_on(msg->source, msg->send.len);
}

int64_t msg_settled(const struct pending_msg *msg)
{
	const struct match_event *send = &msg->send;

	if (msg->arrived && msg_length(msg) == SHORT)
		return msg->latest;
	if (msg->protocol == PROTOCOL_SHM && send->len <= EAGER_MAX)
		return send->time;
	if (msg->send_end != NO_TIME)
		return msg->send_end;
	if (msg->arrived || send->len > MEDIUM_MAX)
		return UNSETTLED;
	return send->time + route_error(msg->source, send->time) + DELIVERY_MAX_NS;
}

void route_hide(struct src_queue *source, enum length length, int64_t time)
{
	source->hidden[length] = MAX(source->hidden[length], time);
	source->rx->hidden[length] = MAX(source->rx->hidden[length], time);
}

/* One that is not settled yet shows later, by an end that belongs to no parcel. */
void msg_hide(struct pending_msg *msg)
{
	int64_t settled = msg_settled(msg);

	if (settled != UNSETTLED)
		route_hide(msg->source, msg_length(msg), settled);
	msg_drop(msg, UNJOINED_LOST);
}

/* Ghosts belong to no route, so a doubt about one is then a doubt about all. */
void route_doubt(struct src_queue *source)
{
	source->epoch++;
	source->rx->has_doubts = true;
	lanes_free_empty(source);
	if (!LIST_EMPTY(&source->rx->ambiguous))
		inbox_doubt(source->rx);
}

void inbox_doubt(struct rx_ctx *rx)
{
	struct src_queue *source;

	rx->epoch++;
	rx->has_doubts = true;
	rx->lost_at = MAX(rx->lost_at, rx->matcher->now);
	for (source = LIST_FIRST(&rx->sources); source && rx->empty_lanes;
	     source = LIST_NEXT(source, link))
		lanes_free_empty(source);
	for (struct ambiguous_set *ambiguous = LIST_FIRST(&rx->ambiguous), *next; ambiguous;
	     ambiguous = next) {
		next = LIST_NEXT(ambiguous, link);
		rx->lost_at = MAX(rx->lost_at, ambiguous->settled);
		ghosts_remove(rx, ambiguous);
	}
}

static struct ambiguous_set *any_ghosts(const struct rx_ctx *rx, const struct match_event *receive)
{
	return LIST_EMPTY(&rx->ambiguous) ?
		       NULL :
		       hash_table_get(&rx->matcher->ambiguous, (uintptr_t)rx | receive->traffic,
				      receive->tag);
}

struct ambiguous_set *ghosts_of(const struct rx_ctx *rx, const struct match_event *receive)
{
	struct ambiguous_set *ambiguous = any_ghosts(rx, receive);

	if (!ambiguous || (ambiguous->len != NO_SIZE && receive->len != NO_SIZE &&
			   ambiguous->len != receive->len))
		return NULL;
	return ambiguous->has_data && receive->flags & MATCH_HAS_DATA &&
			       ambiguous->data != receive->data ?
		       NULL :
		       ambiguous;
}

void ghosts_remove(struct rx_ctx *rx, struct ambiguous_set *ambiguous)
{
	hash_table_remove(&rx->matcher->ambiguous, (uintptr_t)rx | ambiguous->traffic,
			  ambiguous->tag);
	LIST_REMOVE(ambiguous, link);
	free(ambiguous);
}

/* Only their number matters: once as many receives have ended, the lanes are certain again. */
void ghosts_absorb(struct rx_ctx *rx, const struct match_event *receive)
{
	struct ambiguous_set *ambiguous = any_ghosts(rx, receive);
	struct matcher *matcher = rx->matcher;
	bool has_data = receive->flags & MATCH_HAS_DATA;

	if (!ambiguous) {
		ambiguous = memory_resize(NULL, 1, sizeof(*ambiguous));
		*ambiguous = (struct ambiguous_set){ .tag = receive->tag,
						     receive->len,
						     receive->data,
						     .traffic = receive->traffic,
						     .has_data = has_data };
		LIST_INSERT_HEAD(&rx->ambiguous, ambiguous, link);
		hash_table_put(&matcher->ambiguous, (uintptr_t)rx | receive->traffic, receive->tag,
			       ambiguous);
	}
	for (size_t i = 0; i < matcher->candidate_count; i++) {
		struct pending_msg *msg = matcher->candidates[i];
		int64_t settled = msg_settled(msg);

		ambiguous->len =
			msg->sent && msg->send.len == ambiguous->len ? ambiguous->len : NO_SIZE;
		ambiguous->has_data &= has_data && msg->sent && ambiguous->data == receive->data;
		ambiguous->settled =
			MAX(ambiguous->settled, settled == UNSETTLED ? matcher->now : settled);
		ambiguous->count++;
		msg_drop(msg, UNJOINED_AMBIGUOUS);
	}
	if (!--ambiguous->count)
		ghosts_remove(rx, ambiguous);
	join_stray(matcher, OP_RECV, UNJOINED_AMBIGUOUS, receive->receive.end);
}
