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

enum size_class size_class_of(const struct src_queue *source, uint64_t bytes)
{
	return bytes > MEDIUM_MAX && source->rx->endpoint->gid && !source->maybe_shm ? SIZE_LONG :
										       SIZE_SHORT;
}

enum size_class msg_size_class(const struct pending_msg *msg)
{
	if (msg->has_arrival)
		return msg->protocol > PROTOCOL_MEDIUM ? SIZE_LONG : SIZE_SHORT;
	return msg->send.traffic == TRAFFIC_WRITE ? SIZE_SHORT :
						    size_class_of(msg->source, msg->send.len);
}

int64_t msg_delivered_by(const struct pending_msg *msg)
{
	const struct match_event *send = &msg->send;

	if (msg->has_arrival && msg_size_class(msg) == SIZE_SHORT)
		return msg->last_packet_at;
	if (msg->protocol == PROTOCOL_SHM && send->len <= EAGER_MAX)
		return send->time;
	if (msg->send_end != NO_TIME)
		return msg->send_end;
	if (msg->has_arrival || send->len > MEDIUM_MAX)
		return DELIVERY_UNKNOWN;
	return send->time + src_clock_error(msg->source, send->time) + DELIVERY_MAX_NS;
}

void loss_add_missing(struct src_queue *source, enum size_class size_class, int64_t time)
{
	source->missing_until[size_class] = MAX(source->missing_until[size_class], time);
	source->rx->missing_until[size_class] = MAX(source->rx->missing_until[size_class], time);
}

/* One that is not settled yet shows later, by an end that belongs to no parcel. */
void loss_forget_msg(struct pending_msg *msg)
{
	int64_t delivered_by = msg_delivered_by(msg);

	if (delivered_by != DELIVERY_UNKNOWN)
		loss_add_missing(msg->source, msg_size_class(msg), delivered_by);
	msg_drop(msg, UNJOINED_LOST);
}

/* Ghosts belong to no route, so a doubt about one is then a doubt about all. */
void loss_invalidate_source(struct src_queue *source)
{
	source->epoch++;
	source->rx->was_invalidated = true;
	src_free_empty_queues(source);
	if (!LIST_EMPTY(&source->rx->ambiguous))
		loss_invalidate_rx(source->rx);
}

void loss_invalidate_rx(struct rx_ctx *rx)
{
	struct src_queue *source;

	rx->epoch++;
	rx->was_invalidated = true;
	rx->invalidated_at = MAX(rx->invalidated_at, rx->matcher->now);
	for (source = LIST_FIRST(&rx->sources); source && rx->empty_queue_count;
	     source = LIST_NEXT(source, link))
		src_free_empty_queues(source);
	for (struct ambiguous_set *ambiguous = LIST_FIRST(&rx->ambiguous), *next; ambiguous;
	     ambiguous = next) {
		next = LIST_NEXT(ambiguous, link);
		rx->invalidated_at = MAX(rx->invalidated_at, ambiguous->delivered_by);
		ambiguous_remove(rx, ambiguous);
	}
}

static struct ambiguous_set *set_for_tag(const struct rx_ctx *rx, const struct match_event *receive)
{
	return LIST_EMPTY(&rx->ambiguous) ?
		       NULL :
		       hash_table_get(&rx->matcher->ambiguous, (uintptr_t)rx | receive->traffic,
				      receive->tag);
}

struct ambiguous_set *ambiguous_find(const struct rx_ctx *rx, const struct match_event *receive)
{
	struct ambiguous_set *ambiguous = set_for_tag(rx, receive);

	if (!ambiguous || (ambiguous->len != NO_SIZE && receive->len != NO_SIZE &&
			   ambiguous->len != receive->len))
		return NULL;
	return ambiguous->has_data && receive->flags & MATCH_HAS_DATA &&
			       ambiguous->data != receive->data ?
		       NULL :
		       ambiguous;
}

void ambiguous_remove(struct rx_ctx *rx, struct ambiguous_set *ambiguous)
{
	hash_table_remove(&rx->matcher->ambiguous, (uintptr_t)rx | ambiguous->traffic,
			  ambiguous->tag);
	LIST_REMOVE(ambiguous, link);
	free(ambiguous);
}

/* Only their number matters: once as many receives have ended, the lanes are certain again. */
void ambiguous_add_recv(struct rx_ctx *rx, const struct match_event *receive)
{
	struct ambiguous_set *ambiguous = set_for_tag(rx, receive);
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
		int64_t delivered_by = msg_delivered_by(msg);

		ambiguous->len =
			msg->has_send && msg->send.len == ambiguous->len ? ambiguous->len : NO_SIZE;
		ambiguous->has_data &=
			has_data && msg->has_send && ambiguous->data == receive->data;
		ambiguous->delivered_by =
			MAX(ambiguous->delivered_by,
			    delivered_by == DELIVERY_UNKNOWN ? matcher->now : delivered_by);
		ambiguous->count++;
		msg_drop(msg, UNJOINED_AMBIGUOUS);
	}
	if (!--ambiguous->count)
		ambiguous_remove(rx, ambiguous);
	unjoined_report(matcher, OP_RECV, UNJOINED_AMBIGUOUS, receive->receive.end);
}
