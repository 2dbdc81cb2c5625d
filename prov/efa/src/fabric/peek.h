/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Sums up an endpoint's peeks that find nothing, as MPI_Probe() makes them by the million.
 *
 * A run of them lasts until the endpoint accepts another operation, a peek finds a message, or the
 * endpoint closes. The first peek for each pattern has the usual events. Only a peek's completion
 * tells whether it found anything, so the start of a later one is held back until then.
 */

#ifndef EFA_TP_FABRIC_PEEK_H
#define EFA_TP_FABRIC_PEEK_H

#include "fabric/pending.h"

/* Further patterns share one more row. */
#define EFA_TP_PEEK_PATTERNS 16

struct efa_tp_peek_loop {
	struct efa_tp_pool pool;
	/* Guards all below. The lock of a pending table's bucket may be taken under it. */
	atomic_bool locked;
	/* The rows of the current run. It is also read without the lock. */
	atomic_uint pattern_count;
	/* Peeks of the run that repeated a pattern. */
	uint64_t repeats;
	/* The peer that all of them have asked, or EFA_TP_NONE32. */
	uint32_t peer;
	/* The table in which the run is pending as operation `pending_op`, or NULL. */
	struct efa_tp_pending *pending_table;
	uint32_t pending_op;
	struct efa_tp_peek_pattern {
		struct efa_tp_peek event;
		/* The `duration` at which to report next. */
		uint64_t report_at;
	} patterns[EFA_TP_PEEK_PATTERNS + 1];
};

/* For an endpoint's ledger. Opening fails for lack of memory, and then no peek is summed up. */
void efa_tp_peek_loop_open(struct efa_tp_fid_state *ep_state);
void efa_tp_peek_loop_close(struct efa_tp_fid_state *ep_state);

static inline bool efa_tp_peek_loop_active(const struct efa_tp_fid_state *ep_state)
{
	const struct efa_tp_peek_loop *loop = efa_tp_load(&ep_state->peek_loop);

	return loop && efa_tp_load(&loop->pattern_count);
}

/* Whether the start of this peek is to be held back. */
bool efa_tp_peek_should_defer(struct efa_tp_fid_state *ep_state, const struct efa_tp_op *op);

/* Writes the start of a peek that was held back. */
void efa_tp_peek_emit_deferred(const struct efa_tp_pending_op *posted);

/*
 * The application has read a peek's completion, with `status` 0 or an error number. Returns true
 * if the peek was summed up, so that its end must have no event.
 */
bool efa_tp_peek_completed(struct efa_tp_pending *pending, const struct efa_tp_pending_op *posted,
			   int status);

/* Ends the run, if there is one. */
void efa_tp_peek_loop_end(struct efa_tp_fid_state *ep_state);

#endif /* EFA_TP_FABRIC_PEEK_H */
