/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* An operation that has not completed, or whose match event has not been emitted yet. */

#ifndef FABRIC_PENDING_OP_H
#define FABRIC_PENDING_OP_H

#include "model/fabric/state.h"

struct pending_op {
	/* The record for the sinks. */
	struct op op;
	struct ep_state *ep;
	/* NULL for a receive from any source, and where the setup events lack the peer. */
	struct peer_state *peer;
	/* The message's remote CQ data. */
	uint64_t data;
	/* When the call returned. */
	int64_t returned;
	/* When efa:record_pending last showed that the operation was pending, or 0. */
	int64_t seen_pending;
	/* `op` has not been emitted yet. */
	bool is_open;
	/* The operation is in the queue of sends.c or of recv_queue.c. */
	bool is_queued;
	/* pending_op_find() finds it. */
	bool is_indexed;
	/* In host_ops.free_ops. */
	struct pending_op *next_free;
	union {
		/* If `op.kind` is OP_RECV. */
		struct rx_op rx;
		/* For all other kinds. */
		struct tx_op tx;
	};
};

/* Returns one that is zeroed except for `ep`. */
static inline struct pending_op *pending_op_alloc(struct ep_state *ep)
{
	struct host_ops *ops = &ep->replay->ops;
	struct pending_op *pending = ops->free_ops ?: memory_zalloc(1, sizeof(*pending));

	ops->free_ops = pending->next_free;
	memory_clear(pending, sizeof(*pending));
	pending->ep = ep;
	return pending;
}

/* Lets pending_op_find() find it by `op.number`. Returns the one that it displaces, or NULL. */
static inline struct pending_op *pending_op_index(struct pending_op *pending)
{
	struct ep_state *ep = pending->ep;
	struct pending_op *displaced = hash_table_put(&ep->replay->ops.by_number, ep->id,
						      (uint32_t)pending->op.number, pending);

	pending->is_indexed = true;
	if (displaced)
		displaced->is_indexed = false;
	return displaced;
}

/* `number` is the low 32 bits of the operation's number. Returns NULL if there is none. */
struct pending_op *pending_op_find(const struct ep_state *ep, uint32_t number);

/* Frees the operation unless it is open or queued. Call it after clearing either flag. */
void pending_op_release(struct pending_op *pending);

/* At the end of the replay, when no operation is queued. */
void pending_op_free_all(struct host_replay *replay);

#endif /* FABRIC_PENDING_OP_H */
