/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The parts of the replay's state that belong to ops.c and pending_op.c. */

#ifndef FABRIC_OPS_STATE_H
#define FABRIC_OPS_STATE_H

#include "base/hash_table.h"
#include "model/fabric/types.h"

struct host_ops {
	/* By endpoint ID and the low 32 bits of the operation's number, each struct pending_op. */
	struct hash_table by_number;
	/* A list of those that have been released, for reuse. */
	struct pending_op *free_ops;
	/* By the same key, each struct completion whose event came before that of its start. */
	struct hash_table early_completions;
};

struct ep_ops {
	/* The highest number of an operation that has started, or 0. */
	uint64_t last_number;
	/* The first operation that started after the latest loss of events. 0 until one has. */
	uint64_t first_after_loss;
	/* The receives whose start is in the trace. */
	uint64_t recv_count;
	/* When the application last read one of its completions from its rx CQ, or NO_TIME. */
	int64_t last_rx_cq_read;
	/* The latest efa:wait_peek said that its loop of peeks goes on. */
	bool is_peeking;
};

static inline void ep_ops_init(struct ep_ops *ops)
{
	ops->first_after_loss = 1;
	ops->last_rx_cq_read = NO_TIME;
}

#endif /* FABRIC_OPS_STATE_H */
