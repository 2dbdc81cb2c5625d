/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Messages that wait for their receive. Where there are headers, arrivals fill the lanes, and each
 * finds its send by msg_id. Where there are none, the sends fill them.
 */

#include "config.h"

#include <sys/param.h>

#include "model/match/matcher.h"

/* Empty lanes that are kept for each receiver, because they are known to be right. */
#define EMPTY_QUEUES_MAX 4096

/* In the low bit of a route's address. */
enum {
	BY_MSG_ID,
	BY_OP
};

static struct hash_table *msg_index(const struct src_queue *source)
{
	return &source->rx->matcher->msgs;
}

struct tag_queue *tag_queue_find(const struct src_queue *source, enum traffic traffic, uint64_t tag)
{
	return hash_table_get(&source->rx->matcher->queues, (uintptr_t)source | traffic, tag);
}

struct pending_msg *msg_find_by_id(const struct src_queue *source, uint32_t msg_id)
{
	return hash_table_get(msg_index(source), (uintptr_t)source | BY_MSG_ID, msg_id);
}

static void tag_queue_free(struct tag_queue *queue)
{
	hash_table_remove(&queue->source->rx->matcher->queues,
			  (uintptr_t)queue->source | queue->traffic, queue->tag);
	LIST_REMOVE(queue, link);
	free(queue);
}

static void msg_enqueue(struct pending_msg *msg, enum traffic traffic, uint64_t tag)
{
	struct src_queue *source = msg->source;
	struct tag_queue *queue = tag_queue_find(source, traffic, tag);

	if (queue) {
		source->rx->empty_queue_count -= TAILQ_EMPTY(&queue->msgs);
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
	msg->epoch = src_epoch(source);
	source->rx->queued_count++;
	if (!source->queued_count++)
		LIST_INSERT_HEAD(&source->rx->active, source, active_link);
}

static void msg_dequeue(struct pending_msg *msg)
{
	struct src_queue *source = msg->source;
	struct tag_queue *queue = msg->queue;

	TAILQ_REMOVE(&queue->msgs, msg, link);
	source->rx->queued_count--;
	if (!--source->queued_count)
		LIST_REMOVE(source, active_link);
	if (!TAILQ_EMPTY(&queue->msgs))
		return;
	if (queue->synced_epoch && queue->synced_epoch == src_epoch(source) &&
	    source->rx->empty_queue_count < EMPTY_QUEUES_MAX)
		source->rx->empty_queue_count++;
	else
		tag_queue_free(queue);
}

static struct pending_msg *msg_new(struct src_queue *source)
{
	struct pending_msg *msg = memory_resize(NULL, 1, sizeof(*msg));

	msg->source = source;
	msg->queue = NULL;
	msg->has_send = msg->has_arrival = msg->is_indexed_by_id = msg->is_indexed_by_op =
		msg->failed = false;
	msg->send_end = NO_TIME;
	msg->epoch = src_epoch(source);
	source->rx->msg_count++;
	return msg;
}

void msg_remove(struct pending_msg *msg)
{
	struct src_queue *source = msg->source;

	if (msg->is_indexed_by_id)
		hash_table_remove(msg_index(source), (uintptr_t)source | BY_MSG_ID, msg->msg_id);
	if (msg->is_indexed_by_op)
		hash_table_remove(msg_index(source), (uintptr_t)source | BY_OP, msg->send.op);
	if (msg->queue)
		msg_dequeue(msg);
	else
		TAILQ_REMOVE(&source->in_flight, msg, link);
	source->rx->msg_count--;
	free(msg);
}

void msg_drop(struct pending_msg *msg, enum unjoined_cause cause)
{
	if (msg->failed)
		cause = UNJOINED_FAILED;
	else if (cause == UNJOINED_UNRECEIVED && msg->epoch != src_epoch(msg->source))
		cause = UNJOINED_LOST;
	if (msg->has_send)
		unjoined_report(msg->source->rx->matcher, OP_SEND, cause, msg->send.send.begin);
	msg_remove(msg);
}

/* With `maybe_shm`, just those, and uncounted. */
static void clear_queues(struct src_queue *source, enum unjoined_cause cause, bool maybe_shm)
{
	for (struct tag_queue *queue = LIST_FIRST(&source->queues), *next_queue; queue;
	     queue = next_queue) {
		next_queue = LIST_NEXT(queue, link);
		for (struct pending_msg *msg = TAILQ_FIRST(&queue->msgs), *next; msg; msg = next) {
			next = TAILQ_NEXT(msg, link);
			if (!maybe_shm && msg->epoch != src_epoch(source))
				loss_forget_msg(msg);
			else if (!maybe_shm)
				msg_drop(msg, cause);
			else if (msg->protocol == PROTOCOL_SHM)
				msg_remove(msg);
		}
	}
}

void drop_msgs(struct src_queue *source, enum unjoined_cause cause)
{
	clear_queues(source, cause, false);
	for (struct pending_msg *msg = TAILQ_FIRST(&source->in_flight), *next; msg; msg = next) {
		next = TAILQ_NEXT(msg, link);
		msg_drop(msg, cause);
	}
}

void src_free_empty_queues(struct src_queue *source)
{
	for (struct tag_queue *queue = LIST_FIRST(&source->queues), *next;
	     queue && source->rx->empty_queue_count; queue = next) {
		next = LIST_NEXT(queue, link);
		if (TAILQ_EMPTY(&queue->msgs)) {
			source->rx->empty_queue_count--;
			tag_queue_free(queue);
		}
	}
}

/* Sends that were taken for shm are told of again, with their packets. */
static void switch_to_nic(struct src_queue *source)
{
	if (source->maybe_shm)
		clear_queues(source, UNJOINED_LOST, true);
	source->maybe_shm = false;
	source->uses_nic = true;
}

/* Returns the one that has the other half of this msg_id, or else a new one in no list. */
static struct pending_msg *msg_with_id(struct src_queue *source, uint32_t msg_id, bool is_send)
{
	struct pending_msg *msg = msg_find_by_id(source, msg_id);

	if (msg && !(is_send ? msg->has_send : msg->has_arrival))
		return msg;
	if (msg) {
		hash_table_remove(msg_index(source), (uintptr_t)source | BY_MSG_ID, msg_id);
		msg->is_indexed_by_id = false;
	}
	msg = msg_new(source);
	msg->is_indexed_by_id = true;
	msg->msg_id = msg_id;
	hash_table_put(msg_index(source), (uintptr_t)source | BY_MSG_ID, msg_id, msg);
	return msg;
}

/* A lane of arrivals is none the worse for sends that were lost, but their ends are no longer sure
 * to be seen. */
static void update_sender(struct src_queue *source, const struct match_event *match_event,
			  bool has_header)
{
	int64_t lost_at = match_event->send.lost_at;

	source->is_threaded |= match_event->flags & MATCH_THREADED;
	if (lost_at == NO_TIME)
		return;
	lost_at += src_clock_error(source, lost_at);
	loss_add_missing(source, SIZE_LONG, lost_at);
	if (has_header || match_event->send.lost_at <= source->sender_lost_at)
		return;
	source->sender_lost_at = match_event->send.lost_at;
	loss_invalidate_source(source);
	loss_add_missing(source, SIZE_SHORT,
			 lost_at + (match_event->flags & MATCH_MAYBE_SHM ? 0 : DELIVERY_MAX_NS));
}

void msg_on_send(struct src_queue *source, const struct match_event *send)
{
	struct matcher *matcher = source->rx->matcher;
	bool has_msg_id = send->flags & MATCH_HAS_MSG_ID;
	struct pending_msg *msg, *other;

	if (send->flags & MATCH_FAILED)
		return unjoined_report(matcher, OP_SEND, send->cause, send->send.begin);
	if (send->flags & MATCH_MAYBE_SHM && source->uses_nic)
		return;
	if (send->flags & MATCH_MAYBE_SHM)
		source->maybe_shm = true;
	else
		switch_to_nic(source);
	update_sender(source, send, has_msg_id);
	source->last_send_begin = MAX(source->last_send_begin, send->send.begin);
	if (has_msg_id && matcher->emitter->wants.packet)
		packet_ids_on_send(source, send);

	msg = has_msg_id ? msg_with_id(source, send->msg_id, true) : msg_new(source);
	msg->has_send = true;
	msg->send = *send;
	if (!msg->has_arrival)
		msg->protocol = send->protocol;
	if (!has_msg_id)
		msg_enqueue(msg, send->traffic, send->tag);
	else if (!msg->has_arrival)
		TAILQ_INSERT_TAIL(&source->in_flight, msg, link);
	if (has_msg_id && send->protocol <= PROTOCOL_MEDIUM)
		return;
	other = hash_table_put(msg_index(source), (uintptr_t)source | BY_OP, send->op, msg);
	msg->is_indexed_by_op = true;
	if (other)
		other->is_indexed_by_op = false;
}

void msg_on_send_end(struct src_queue *source, const struct match_event *end)
{
	struct pending_msg *msg =
		end->flags & MATCH_HAS_MSG_ID ?
			msg_find_by_id(source, end->msg_id) :
			hash_table_get(msg_index(source), (uintptr_t)source | BY_OP, end->op);
	bool has_header = source->rx->endpoint->has_headers && source->sender &&
			  source->sender->has_headers && !source->maybe_shm;
	int64_t time = end->time + src_clock_error(source, end->time);

	update_sender(source, end, has_header);
	if (msg && end->flags & MATCH_FAILED)
		msg->failed = true;
	if (msg)
		msg->send_end = time;
	else
		loss_add_missing(source, has_header ? SIZE_LONG : size_class_of(source, end->len),
				 time);
	/* It may have been delivered all the same. */
	if (end->flags & MATCH_FAILED && !has_header)
		loss_invalidate_source(source);
}

void msg_on_arrival(struct src_queue *source, const struct match_event *arrival)
{
	struct pending_msg *msg;

	switch_to_nic(source);
	if (arrival->traffic == TRAFFIC_WRITE)
		return write_packets_add(source, arrival);
	/* Arrivals come in order, so those of earlier sends were lost. */
	while ((msg = TAILQ_FIRST(&source->in_flight)) &&
	       (int32_t)(msg->msg_id - arrival->msg_id) < 0)
		msg_drop(msg, UNJOINED_LOST);
	msg = msg_with_id(source, arrival->msg_id, false);
	if (msg->has_send)
		TAILQ_REMOVE(&source->in_flight, msg, link);
	msg->has_arrival = source->has_delivered = true;
	msg->protocol = arrival->protocol;
	msg->arrival = arrival->packet_time;
	msg->gap_begin = arrival->gap_begin;
	msg->gap_end = arrival->gap_end;
	msg->matchable_at = msg->last_packet_at = arrival->time;
	msg_enqueue(msg, arrival->traffic, arrival->tag);
}

void msg_on_further_packet(struct src_queue *source, const struct match_event *arrival)
{
	struct pending_msg *msg = msg_find_by_id(source, arrival->msg_id);

	if (!msg || !msg->has_arrival) {
		/* It has become a ghost, or its first packet came while events were being lost. */
		if (!LIST_EMPTY(&source->rx->ambiguous))
			return;
		if (!src_epoch(source))
			loss_invalidate_source(source);
		loss_add_missing(source,
				 arrival->protocol == PROTOCOL_MEDIUM ? SIZE_SHORT : SIZE_LONG,
				 arrival->time);
		return;
	}
	msg->last_packet_at = arrival->time;
	msg->protocol = arrival->protocol;
}
