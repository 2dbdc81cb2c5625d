/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Messages that wait for their receive. Where there are headers, arrivals fill the lanes, and each
 * finds its send by msg_id. Where there are none, the sends fill them.
 */

#include "config.h"

#include <sys/param.h>

#include "model/match/matcher.h"

/* Empty lanes that are kept for each receiver, because they are known to be right. */
#define EMPTY_LANES_MAX 4096

/* In the low bit of a route's address. */
enum {
	BY_MSG_ID,
	BY_OP
};

static struct hash_table *parcels_of(const struct src_queue *source)
{
	return &source->rx->matcher->msgs;
}

struct tag_queue *lane_of(const struct src_queue *source, enum traffic traffic, uint64_t tag)
{
	return hash_table_get(&source->rx->matcher->queues, (uintptr_t)source | traffic, tag);
}

struct pending_msg *msg_numbered(const struct src_queue *source, uint32_t msg_id)
{
	return hash_table_get(parcels_of(source), (uintptr_t)source | BY_MSG_ID, msg_id);
}

static void free_lane(struct tag_queue *queue)
{
	hash_table_remove(&queue->source->rx->matcher->queues,
			  (uintptr_t)queue->source | queue->traffic, queue->tag);
	LIST_REMOVE(queue, link);
	free(queue);
}

static void enter_lane(struct pending_msg *msg, enum traffic traffic, uint64_t tag)
{
	struct src_queue *source = msg->source;
	struct tag_queue *queue = lane_of(source, traffic, tag);

	if (queue) {
		source->rx->empty_lanes -= TAILQ_EMPTY(&queue->msgs);
	} else {
		queue = memory_resize(NULL, 1, sizeof(*queue));
		*queue = (struct tag_queue){ .source = source, .tag = tag, .traffic = traffic };
		TAILQ_INIT(&queue->msgs);
		LIST_INSERT_HEAD(&source->queues, queue, link);
		hash_table_put(&source->rx->matcher->queues, (uintptr_t)source | traffic, tag,
			       queue);
	}
	TAILQ_INSERT_TAIL(&queue->msgs, msg, link);
	msg->queue = queue;
	msg->epoch = route_epoch(source);
	source->rx->in_lanes++;
	if (!source->in_lanes++)
		LIST_INSERT_HEAD(&source->rx->active, source, active_link);
}

static void leave_lane(struct pending_msg *msg)
{
	struct src_queue *source = msg->source;
	struct tag_queue *queue = msg->queue;

	TAILQ_REMOVE(&queue->msgs, msg, link);
	source->rx->in_lanes--;
	if (!--source->in_lanes)
		LIST_REMOVE(source, active_link);
	if (!TAILQ_EMPTY(&queue->msgs))
		return;
	if (queue->synced && queue->synced == route_epoch(source) &&
	    source->rx->empty_lanes < EMPTY_LANES_MAX)
		source->rx->empty_lanes++;
	else
		free_lane(queue);
}

static struct pending_msg *new_parcel(struct src_queue *source)
{
	struct pending_msg *msg = memory_resize(NULL, 1, sizeof(*msg));

	msg->source = source;
	msg->queue = NULL;
	msg->sent = msg->arrived = msg->numbered = msg->found_by_op = msg->failed = false;
	msg->send_end = NO_TIME;
	msg->epoch = route_epoch(source);
	source->rx->msg_count++;
	return msg;
}

void msg_remove(struct pending_msg *msg)
{
	struct src_queue *source = msg->source;

	if (msg->numbered)
		hash_table_remove(parcels_of(source), (uintptr_t)source | BY_MSG_ID, msg->msg_id);
	if (msg->found_by_op)
		hash_table_remove(parcels_of(source), (uintptr_t)source | BY_OP, msg->send.op);
	if (msg->queue)
		leave_lane(msg);
	else
		TAILQ_REMOVE(&source->unarrived, msg, link);
	source->rx->msg_count--;
	free(msg);
}

void msg_drop(struct pending_msg *msg, enum unjoined_cause cause)
{
	if (msg->failed)
		cause = UNJOINED_FAILED;
	else if (cause == UNJOINED_UNRECEIVED && msg->epoch != route_epoch(msg->source))
		cause = UNJOINED_LOST;
	if (msg->sent)
		join_stray(msg->source->rx->matcher, OP_SEND, cause, msg->send.send.begin);
	msg_remove(msg);
}

/* With `by_shm`, just those, and uncounted. */
static void clear_lanes(struct src_queue *source, enum unjoined_cause cause, bool by_shm)
{
	for (struct tag_queue *queue = LIST_FIRST(&source->queues), *next_lane; queue;
	     queue = next_lane) {
		next_lane = LIST_NEXT(queue, link);
		for (struct pending_msg *msg = TAILQ_FIRST(&queue->msgs), *next; msg; msg = next) {
			next = TAILQ_NEXT(msg, link);
			if (!by_shm && msg->epoch != route_epoch(source))
				msg_hide(msg);
			else if (!by_shm)
				msg_drop(msg, cause);
			else if (msg->protocol == PROTOCOL_SHM)
				msg_remove(msg);
		}
	}
}

void lanes_drop_all(struct src_queue *source, enum unjoined_cause cause)
{
	clear_lanes(source, cause, false);
	for (struct pending_msg *msg = TAILQ_FIRST(&source->unarrived), *next; msg; msg = next) {
		next = TAILQ_NEXT(msg, link);
		msg_drop(msg, cause);
	}
}

void lanes_free_empty(struct src_queue *source)
{
	for (struct tag_queue *queue = LIST_FIRST(&source->queues), *next;
	     queue && source->rx->empty_lanes; queue = next) {
		next = LIST_NEXT(queue, link);
		if (TAILQ_EMPTY(&queue->msgs)) {
			source->rx->empty_lanes--;
			free_lane(queue);
		}
	}
}

/* Sends that were taken for shm are told of again, with their packets. */
static void note_device(struct src_queue *source)
{
	if (source->by_shm)
		clear_lanes(source, UNJOINED_LOST, true);
	source->by_shm = false;
	source->by_device = true;
}

/* Returns the one that has the other half of this msg_id, or else a new one in no list. */
static struct pending_msg *other_half(struct src_queue *source, uint32_t msg_id, bool is_send)
{
	struct pending_msg *msg = msg_numbered(source, msg_id);

	if (msg && !(is_send ? msg->sent : msg->arrived))
		return msg;
	if (msg) {
		hash_table_remove(parcels_of(source), (uintptr_t)source | BY_MSG_ID, msg_id);
		msg->numbered = false;
	}
	msg = new_parcel(source);
	msg->numbered = true;
	msg->msg_id = msg_id;
	hash_table_put(parcels_of(source), (uintptr_t)source | BY_MSG_ID, msg_id, msg);
	return msg;
}

/* A lane of arrivals is none the worse for sends that were lost, but their ends are no longer sure
 * to be seen. */
static void note_sender(struct src_queue *source, const struct match_event *match_event,
			bool has_header)
{
	int64_t lost_at = match_event->send.lost_at;

	source->threaded |= match_event->flags & MATCH_THREADED;
	if (lost_at == NO_TIME)
		return;
	lost_at += route_error(source, lost_at);
	route_hide(source, LONG, lost_at);
	if (has_header || match_event->send.lost_at <= source->sender_lost_at)
		return;
	source->sender_lost_at = match_event->send.lost_at;
	route_doubt(source);
	route_hide(source, SHORT,
		   lost_at + (match_event->flags & MATCH_MAYBE_SHM ? 0 : DELIVERY_MAX_NS));
}

void lanes_take_send(struct src_queue *source, const struct match_event *send)
{
	struct matcher *matcher = source->rx->matcher;
	bool numbered = send->flags & MATCH_HAS_MSG_ID;
	struct pending_msg *msg, *other;

	if (send->flags & MATCH_FAILED)
		return join_stray(matcher, OP_SEND, send->cause, send->send.begin);
	if (send->flags & MATCH_MAYBE_SHM && source->by_device)
		return;
	if (send->flags & MATCH_MAYBE_SHM)
		source->by_shm = true;
	else
		note_device(source);
	note_sender(source, send, numbered);
	source->latest_begin = MAX(source->latest_begin, send->send.begin);
	if (numbered && matcher->emitter->wants.packet)
		labels_name(source, send);

	msg = numbered ? other_half(source, send->msg_id, true) : new_parcel(source);
	msg->sent = true;
	msg->send = *send;
	if (!msg->arrived)
		msg->protocol = send->protocol;
	if (!numbered)
		enter_lane(msg, send->traffic, send->tag);
	else if (!msg->arrived)
		TAILQ_INSERT_TAIL(&source->unarrived, msg, link);
	if (numbered && send->protocol <= PROTOCOL_MEDIUM)
		return;
	other = hash_table_put(parcels_of(source), (uintptr_t)source | BY_OP, send->op, msg);
	msg->found_by_op = true;
	if (other)
		other->found_by_op = false;
}

void lanes_take_send_end(struct src_queue *source, const struct match_event *end)
{
	struct pending_msg *msg =
		end->flags & MATCH_HAS_MSG_ID ?
			msg_numbered(source, end->msg_id) :
			hash_table_get(parcels_of(source), (uintptr_t)source | BY_OP, end->op);
	bool has_header = source->rx->endpoint->has_headers && source->sender &&
			  source->sender->has_headers && !source->by_shm;
	int64_t time = end->time + route_error(source, end->time);

	note_sender(source, end, has_header);
	if (msg && end->flags & MATCH_FAILED)
		msg->failed = true;
	if (msg)
		msg->send_end = time;
	else
		route_hide(source, has_header ? LONG : length_on(source, end->len), time);
	/* It may have been delivered all the same. */
	if (end->flags & MATCH_FAILED && !has_header)
		route_doubt(source);
}

void lanes_take_arrival(struct src_queue *source, const struct match_event *arrival)
{
	struct pending_msg *msg;

	note_device(source);
	if (arrival->traffic == TRAFFIC_WRITE)
		return requests_add(source, arrival);
	/* Arrivals come in order, so those of earlier sends were lost. */
	while ((msg = TAILQ_FIRST(&source->unarrived)) &&
	       (int32_t)(msg->msg_id - arrival->msg_id) < 0)
		msg_drop(msg, UNJOINED_LOST);
	msg = other_half(source, arrival->msg_id, false);
	if (msg->sent)
		TAILQ_REMOVE(&source->unarrived, msg, link);
	msg->arrived = source->has_delivered = true;
	msg->protocol = arrival->protocol;
	msg->arrival = arrival->packet_time;
	msg->gap_begin = arrival->gap_begin;
	msg->gap_end = arrival->gap_end;
	msg->released = msg->latest = arrival->time;
	enter_lane(msg, arrival->traffic, arrival->tag);
}

void lanes_take_more(struct src_queue *source, const struct match_event *arrival)
{
	struct pending_msg *msg = msg_numbered(source, arrival->msg_id);

	if (!msg || !msg->arrived) {
		/* It has become a ghost, or its first packet came while events were being lost. */
		if (!LIST_EMPTY(&source->rx->ambiguous))
			return;
		if (!route_epoch(source))
			route_doubt(source);
		route_hide(source, arrival->protocol == PROTOCOL_MEDIUM ? SHORT : LONG,
			   arrival->time);
		return;
	}
	msg->latest = arrival->time;
	msg->protocol = arrival->protocol;
}
