/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The tracing state that each endpoint, CQ, fi_cntr and domain has: its ID and its sequence
 * numbers. The state is pooled (see core/pool.h), so a pointer to it stays safe after fi_close().
 */

#ifndef EFA_TP_CORE_FID_STATE_H
#define EFA_TP_CORE_FID_STATE_H

#include "core/pool.h"

struct efa_tp_fid_state {
	struct efa_tp_pool pool;
	/* The object's ID in the trace. */
	uint32_t id;
	/* The `seq` of the latest op_* or wait_* event. */
	_Atomic uint32_t op_seq;
	/*
	 * The `seq` of the latest packet_* event. It is separate, so that a session without packet
	 * events sees no gaps in `seq`.
	 */
	_Atomic uint32_t packet_seq;
	/* The `op` of an endpoint's latest operation. */
	_Atomic uint32_t ops;
	/* The `wr` of an endpoint's latest send WR. */
	_Atomic uint32_t posts;
	/* NULL unless this is an endpoint or a CQ, and the recorder wants counters. */
	struct efa_tp_counters *_Atomic counters;
	/* NULL unless this is an endpoint; see fabric/peek.h. */
	struct efa_tp_peek_loop *_Atomic peek_loop;
};

/* Returns a state with a new ID, or NULL for lack of memory. */
struct efa_tp_fid_state *efa_tp_fid_state_open(void);

/* Closes the object's counters, emits efa:setup_closed, and returns the state to the pool. */
void efa_tp_fid_state_close(struct efa_tp_fid_state *state);

/* Increments `sequence` and returns it. Skips 0 when it wraps, since 0 means "unknown". */
static inline uint32_t efa_tp_next_nonzero(_Atomic uint32_t *sequence)
{
	uint32_t value = efa_tp_add_fetch(sequence, 1);

	return value ? value : efa_tp_add_fetch(sequence, 1);
}

/* If the event `name` is enabled, fills in its `ep` and `seq`, and emits it. */
#define EFA_TP_EMIT_SEQUENCED(name, event, state, sequence)                     \
	do {                                                                    \
		if (efa_tracepoint_enabled(name)) {                             \
			(event)->ep = (state)->id;                              \
			(event)->seq = efa_tp_add_fetch(&(state)->sequence, 1); \
			efa_tracepoint(name, event);                            \
		}                                                               \
	} while (0)

#define efa_tp_emit_op_event(name, event, state) EFA_TP_EMIT_SEQUENCED(name, event, state, op_seq)
#define efa_tp_emit_packet_event(name, event, state) \
	EFA_TP_EMIT_SEQUENCED(name, event, state, packet_seq)

#endif /* EFA_TP_CORE_FID_STATE_H */
