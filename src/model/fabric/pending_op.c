/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Operations are indexed by endpoint and number. Those that are released are kept for reuse. */

#include "config.h"

#include "model/fabric/pending_op.h"

#include <stdlib.h>

struct pending_op *pending_op_find(const struct ep_state *ep, uint32_t number)
{
	return hash_table_get(&ep->replay->ops.by_number, ep->id, number);
}

void pending_op_release(struct pending_op *pending)
{
	struct host_ops *ops = &pending->ep->replay->ops;

	if (pending->is_open || pending->is_queued)
		return;
	if (pending->is_indexed)
		hash_table_remove(&ops->by_number, pending->ep->id, (uint32_t)pending->op.number);
	pending->next_free = ops->free_ops;
	ops->free_ops = pending;
}

void pending_op_free_all(struct host_replay *replay)
{
	struct pending_op *pending;

	hash_table_free(&replay->ops.by_number, free);
	while ((pending = replay->ops.free_ops)) {
		replay->ops.free_ops = pending->next_free;
		free(pending);
	}
}
