/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The table of the operations that are pending on a CQ. ipc/pending_table.h has its layout.
 *
 * A completion identifies its operation only by the context. It does not name the endpoint, and in
 * some formats not even the direction. The table supplies the rest. It is maintained even while no
 * event is enabled, so that a session that starts late can identify the operations that complete.
 * An empty table is all zeros.
 */

#ifndef EFA_TP_FABRIC_PENDING_H
#define EFA_TP_FABRIC_PENDING_H

#include "core/fid_state.h"
#include "ipc/pending_table.h"

/* What to search for, and whether to remove the match. */
struct efa_tp_pending_query {
	uint64_t context, tag;
	/* Match only receives if true, and only transmits if false. */
	bool receive;
	/* Also match `tag`. */
	bool has_tag;
	/* If not NULL, match only the operations of this endpoint. */
	const struct efa_tp_fid_state *ep_state;
	/* Leave the match in the table if it is a multi-receive. */
	bool keep_multi;
	/* Leave the match in the table if it is any other operation. */
	bool keep;
};

/*
 * Shows a flight recorder that the process is not stalled. The flag is tested first, so that
 * threads rarely write its cache line.
 */
static inline void efa_tp_pending_mark_progress(struct efa_tp_pending *pending)
{
	if (efa_tp_unlikely(!efa_tp_load(&pending->completed)))
		efa_tp_store(&pending->completed, true);
}

/* Shows the recorder that the CQ is being read, which tells waiting from computing. */
static inline void efa_tp_pending_begin_poll(struct efa_tp_pending *pending, bool blocks)
{
	if (efa_tp_unlikely(!efa_tp_load(&pending->polled)))
		efa_tp_store(&pending->polled, true);
	if (blocks)
		pending->waiters++;
}

/* Call when a blocking read has returned. */
static inline void efa_tp_pending_end_blocking(struct efa_tp_pending *pending)
{
	pending->waiters--;
}

/*
 * Adds an operation, or returns false if the table is full. Call it before the provider gets the
 * operation, since another thread may read the completion immediately.
 */
bool efa_tp_pending_add(struct efa_tp_pending *pending, const struct efa_tp_op *op,
			struct efa_tp_fid_state *ep_state, uint64_t time);

/* Removes an operation that will have no completion, such as one that the provider refused. */
void efa_tp_pending_remove(struct efa_tp_pending *pending, const struct efa_tp_op *op,
			   const struct efa_tp_fid_state *ep_state);

/*
 * Copies the oldest match to `found`, and removes it unless the query says to keep it. Returns 0
 * for no match, 1 for exactly one, and 2 if there is or may be another.
 */
int efa_tp_pending_match(struct efa_tp_pending *pending, const struct efa_tp_pending_query *query,
			 struct efa_tp_pending_op *found);

typedef void efa_tp_pending_op_fn(const struct efa_tp_pending_op *posted);

/*
 * Removes all operations of an endpoint that has closed, and adds them to its counters. Unless
 * `on_deferred_peek` is NULL, it is called for each deferred peek among them.
 */
void efa_tp_pending_remove_ep(struct efa_tp_pending *pending,
			      const struct efa_tp_fid_state *ep_state,
			      efa_tp_pending_op_fn *on_deferred_peek);

#endif /* EFA_TP_FABRIC_PENDING_H */
