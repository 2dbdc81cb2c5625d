/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Summarizes an endpoint's FI_PEEK receives that find nothing, of which MPI_Probe() makes millions.
 *
 * A loop of peeks lasts until the endpoint accepts another operation, a peek finds a message, or
 * the endpoint closes. A pattern is a peek's peer, tag, ignore mask and flags. The first peek of
 * each pattern has the usual events, and its repeats are counted in efa:wait_peek. Only the
 * completion shows whether a peek found a message, so the efa:op_recv of a repeat is deferred until
 * then.
 */

#ifndef EFA_TP_FABRIC_PEEK_H
#define EFA_TP_FABRIC_PEEK_H

#include "fabric/pending.h"

/* The most patterns that a loop tells apart. All further ones share one overflow entry. */
#define EFA_TP_PEEK_PATTERNS 16

struct efa_tp_peek_loop {
	struct efa_tp_pool pool;
	/*
	 * Protects the members below. A bucket of a pending table may be locked while it is held.
	 */
	atomic_bool locked;
	/*
	 * The number of `patterns` in use, or 0 outside a loop. It is also read without the lock.
	 */
	atomic_uint pattern_count;
	/* The number of peeks in this loop that repeated a pattern. */
	uint64_t repeats;
	/* The peer of all peeks in this loop, or EFA_TP_NONE32 if they differ. */
	uint32_t peer;
	/* The table in which the loop is pending as operation `pending_op`, or NULL. */
	struct efa_tp_pending *pending_table;
	uint32_t pending_op;
	struct efa_tp_peek_pattern {
		struct efa_tp_peek event;
		/* The event.duration at which to report next that the loop goes on. */
		uint64_t report_at;
	} patterns[EFA_TP_PEEK_PATTERNS + 1];
};

/* Allocates ep_state->peek_loop. If memory is lacking, no peek of the endpoint is summarized. */
void efa_tp_peek_loop_open(struct efa_tp_fid_state *ep_state);
void efa_tp_peek_loop_close(struct efa_tp_fid_state *ep_state);

static inline bool efa_tp_peek_loop_active(const struct efa_tp_fid_state *ep_state)
{
	const struct efa_tp_peek_loop *loop = efa_tp_load(&ep_state->peek_loop);

	return loop && efa_tp_load(&loop->pattern_count);
}

/* Returns whether the peek repeats a pattern, so that its efa:op_recv must be deferred. */
bool efa_tp_peek_should_defer(struct efa_tp_fid_state *ep_state, const struct efa_tp_op *op);

/* Emits the efa:op_recv of a deferred peek. */
void efa_tp_peek_emit_deferred(const struct efa_tp_pending_op *posted);

/*
 * Call when the application reads a peek's completion. `status` is 0 or a positive error number.
 * Returns true if efa:wait_peek covers the peek, so that the caller must emit no event for it.
 */
bool efa_tp_peek_completed(struct efa_tp_pending *pending, const struct efa_tp_pending_op *posted,
			   int status);

/* Ends the current loop, if any, and emits its final efa:wait_peek events. */
void efa_tp_peek_loop_end(struct efa_tp_fid_state *ep_state);

#endif /* EFA_TP_FABRIC_PEEK_H */
