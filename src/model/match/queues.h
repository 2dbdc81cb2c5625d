/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Creates, finds and removes source queues, tag queues and the pending messages in them. */

#ifndef MATCH_QUEUES_H
#define MATCH_QUEUES_H

#include "model/match/state.h"

/* matcher.msgs holds three indexes. This goes into the low bits of the source's address in a key.
 */
enum msg_key {
	MSG_BY_ID,
	MSG_BY_OP,
	/* The sends that have been joined before their completion. The item is only a mark. */
	MSG_TAKEN,
};

/* The slow path of src_queue_get(). */
struct src_queue *src_queue_lookup(struct rx_ctx *rx, uint32_t peer);

/* Creates the source queue if `peer` has none yet. */
static inline struct src_queue *src_queue_get(struct rx_ctx *rx, uint32_t peer)
{
	if (!rx->last_source || rx->last_source->peer != peer)
		rx->last_source = src_queue_lookup(rx, peer);
	return rx->last_source;
}

/* Frees the tag queues that were kept only because they were in sync. */
void src_free_empty_queues(struct src_queue *source);

/* This and the next two return NULL if there is none. */
static inline struct tag_queue *tag_queue_find(const struct src_queue *source, enum traffic traffic,
					       uint64_t tag)
{
	return hash_table_get(&source->rx->matcher->queues, (uintptr_t)source | traffic, tag);
}

static inline struct pending_msg *msg_find_by_id(const struct src_queue *source, uint32_t msg_id)
{
	return hash_table_get(&source->rx->matcher->msgs, (uintptr_t)source | MSG_BY_ID, msg_id);
}

static inline struct pending_msg *msg_find_by_op(const struct src_queue *source, uint64_t op)
{
	return hash_table_get(&source->rx->matcher->msgs, (uintptr_t)source | MSG_BY_OP, op);
}

/* Returns the oldest message, or NULL if `queue` is empty or NULL. */
static inline struct pending_msg *tag_queue_head(const struct tag_queue *queue)
{
	return queue ? TAILQ_FIRST(&queue->msgs) : NULL;
}

/* The caller must put the new message into a tag queue, or into the source's `in_flight`. */
struct pending_msg *msg_new(struct src_queue *source);

/* The same, for a message that msg_find_by_id() will find in place of any older one. */
struct pending_msg *msg_new_with_id(struct src_queue *source, uint32_t msg_id);

/* Gives a message its msg_id, after which msg_find_by_id() finds it. */
void msg_index_by_id(struct pending_msg *msg, uint32_t msg_id);

/* Lets msg_find_by_op() find the message, which must have its send, in place of any older one. */
void msg_index_by_op(struct pending_msg *msg);

/* Appends the message to the tag queue of its source, which is created if need be. */
void msg_enqueue(struct pending_msg *msg, enum traffic traffic, uint64_t tag);

/* Frees the message without a report. If that empties its tag queue, the queue may be freed too. */
void msg_remove(struct pending_msg *msg);

/* The same for a message whose receive is known. */
void msg_remove_taken(struct pending_msg *msg);

/* For a send's completion. Returns whether msg_remove_taken() has removed its message. */
static inline bool msg_was_taken(const struct src_queue *source, uint64_t op)
{
	return hash_table_remove(&source->rx->matcher->msgs, (uintptr_t)source | MSG_TAKEN, op);
}

/* As msg_remove(), but first reports the message's send as unjoined. */
void msg_drop(struct pending_msg *msg, enum unjoined_cause cause);

#endif /* MATCH_QUEUES_H */
