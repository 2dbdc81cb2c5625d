/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Keeps the lists, the hash tables and the counts of the matcher's queues consistent. */

#include "config.h"

#include "model/match/queues.h"

#include <stdlib.h>

#include "model/match/unjoined.h"

/* How many empty tag queues a receiver keeps, to remember that they are in sync. */
#define EMPTY_QUEUES_MAX 4096

static struct src_queue *src_queue_open(struct rx_ctx *rx, uint32_t peer)
{
	struct matcher *matcher = rx->matcher;
	struct src_queue *source = arena_new(&matcher->arena, struct src_queue);

	source->rx = rx;
	source->peer = peer;
	source->sender = job_endpoint(matcher->job, peer);
	if (source->sender)
		source->clock_bound = clocks_bound(matcher->clocks, host_of(source->sender)->number,
						   host_of(rx->endpoint)->number);
	source->sender_lost_at = NO_TIME;
	source->loss.missing_until[SIZE_SHORT] = source->loss.missing_until[SIZE_LONG] = NO_TIME;
	TAILQ_INIT(&source->in_flight);
	TAILQ_INIT(&source->write_packets.list);
	LIST_INSERT_HEAD(&rx->sources, source, link);
	hash_table_put(&matcher->sources, rx->endpoint->number, peer, source);
	return source;
}

struct src_queue *src_queue_lookup(struct rx_ctx *rx, uint32_t peer)
{
	return hash_table_get(&rx->matcher->sources, rx->endpoint->number, peer) ?:
		       src_queue_open(rx, peer);
}

static void tag_queue_free(struct tag_queue *queue)
{
	hash_table_remove(&queue->source->rx->matcher->queues,
			  (uintptr_t)queue->source | queue->traffic, queue->tag);
	LIST_REMOVE(queue, link);
	free(queue);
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

static struct hash_table *msg_index(const struct src_queue *source)
{
	return &source->rx->matcher->msgs;
}

struct pending_msg *msg_new(struct src_queue *source)
{
	struct pending_msg *msg = memory_resize(NULL, 1, sizeof(*msg));

	msg->source = source;
	msg->queue = NULL;
	msg->has_send = msg->has_arrival = msg->failed = msg->precedes_missing = false;
	msg->is_indexed_by_id = msg->is_indexed_by_op = false;
	msg->is_unplaced = msg->has_uncertain_send = false;
	msg->send_end = NO_TIME;
	msg->epoch = src_epoch(source);
	source->rx->msg_count++;
	return msg;
}

void msg_index_by_id(struct pending_msg *msg, uint32_t msg_id)
{
	struct pending_msg *older = hash_table_put(msg_index(msg->source),
						   (uintptr_t)msg->source | MSG_BY_ID, msg_id, msg);

	msg->msg_id = msg_id;
	msg->is_indexed_by_id = true;
	if (older)
		older->is_indexed_by_id = false;
}

struct pending_msg *msg_new_with_id(struct src_queue *source, uint32_t msg_id)
{
	struct pending_msg *msg = msg_new(source);

	msg_index_by_id(msg, msg_id);
	return msg;
}

void msg_index_by_op(struct pending_msg *msg)
{
	struct pending_msg *older = hash_table_put(
		msg_index(msg->source), (uintptr_t)msg->source | MSG_BY_OP, msg->send.op, msg);

	msg->is_indexed_by_op = true;
	if (older)
		older->is_indexed_by_op = false;
}

void msg_enqueue(struct pending_msg *msg, enum traffic traffic, uint64_t tag)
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

void msg_remove(struct pending_msg *msg)
{
	struct src_queue *source = msg->source;

	if (msg->is_indexed_by_id)
		hash_table_remove(msg_index(source), (uintptr_t)source | MSG_BY_ID, msg->msg_id);
	if (msg->is_indexed_by_op)
		hash_table_remove(msg_index(source), (uintptr_t)source | MSG_BY_OP, msg->send.op);
	if (msg->queue)
		msg_dequeue(msg);
	else
		TAILQ_REMOVE(&source->in_flight, msg, link);
	source->rx->msg_count--;
	free(msg);
}

void msg_remove_taken(struct pending_msg *msg)
{
	struct src_queue *source = msg->source;

	/* Only after a loss does it matter whether the completion is that of a missing message. */
	if (source->rx->matcher->is_lossy && !msg->has_arrival && msg->send_end == NO_TIME &&
	    msg->send.send.has_completion)
		hash_table_put(msg_index(source), (uintptr_t)source | MSG_TAKEN, msg->send.op,
			       source);
	msg_remove(msg);
}

void msg_drop(struct pending_msg *msg, enum unjoined_cause cause)
{
	if (msg->failed)
		cause = UNJOINED_FAILED;
	else if (cause == UNJOINED_UNRECEIVED && msg->epoch != src_epoch(msg->source))
		cause = UNJOINED_LOST;
	if (msg->has_send)
		unjoined_report(msg->source->rx->matcher, &msg->send, cause);
	msg_remove(msg);
}
