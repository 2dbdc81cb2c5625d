/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The operations that a completion queue still owes an answer for.
 *
 * A completion names nothing but its context: not the endpoint, and in some
 * formats not even the direction. The table is kept whether or not anything is
 * traced, so that a session that starts late can name what ends. A new table is
 * all zeros.
 */

#ifndef EFA_TP_FABRIC_PENDING_H
#define EFA_TP_FABRIC_PENDING_H

#include "core/fid_state.h"
#include "ipc/pending_table.h"

/* What a completion tells about the operation that it answers. */
struct efa_tp_pending_query {
	uint64_t context, tag;
	bool receive, has_tag;
	/* If not NULL, only operations of this endpoint count. */
	const struct efa_tp_fid_state *ep_state;
	/* Whether the operation stays pending, if it is a multi-receive and otherwise. */
	bool keep_multi, keep;
};

/* Shows a flight recorder that the process is not stalled. Threads rarely write the line. */
static inline void efa_tp_pending_mark_progress(struct efa_tp_pending *pending)
{
	if (efa_tp_unlikely(!efa_tp_load(&pending->completed)))
		efa_tp_store(&pending->completed, true);
}

/* Lets counters tell a process that waits from one that is elsewhere. */
static inline void efa_tp_pending_begin_poll(struct efa_tp_pending *pending, bool blocks)
{
	if (efa_tp_unlikely(!efa_tp_load(&pending->polled)))
		efa_tp_store(&pending->polled, true);
	if (blocks)
		pending->waiters++;
}

/* A read that `blocks` has returned. */
static inline void efa_tp_pending_end_blocking(struct efa_tp_pending *pending)
{
	pending->waiters--;
}

/* Call before the provider gets the operation: another thread may see it end at once. */
bool efa_tp_pending_add(struct efa_tp_pending *pending, const struct efa_tp_op *op,
			struct efa_tp_fid_state *ep_state, uint64_t time);

/* The provider refused it. */
void efa_tp_pending_remove(struct efa_tp_pending *pending, const struct efa_tp_op *op,
			   const struct efa_tp_fid_state *ep_state);

/* Copies out the oldest that fits. Returns how many fit: 2 stands for more, or perhaps more. */
int efa_tp_pending_match(struct efa_tp_pending *pending, const struct efa_tp_pending_query *query,
			 struct efa_tp_pending_op *found);

typedef void efa_tp_pending_op_fn(const struct efa_tp_pending_op *posted);

/* The endpoint has closed. `release`, unless NULL, gets each peek whose start was held back. */
void efa_tp_pending_remove_ep(struct efa_tp_pending *pending,
			      const struct efa_tp_fid_state *ep_state,
			      efa_tp_pending_op_fn *on_deferred_peek);

#endif /* EFA_TP_FABRIC_PENDING_H */
