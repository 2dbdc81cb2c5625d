/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The identity and the running numbers of an endpoint, a queue, a counter or a
 * domain.
 */

#ifndef EFA_TP_CORE_FID_STATE_H
#define EFA_TP_CORE_FID_STATE_H

#include "core/pool.h"

struct efa_tp_fid_state {
	struct efa_tp_pool pool;
	uint32_t id;
	/* Packets count apart, so that a session without them sees no gaps. */
	_Atomic uint32_t op_seq, packet_seq;
	_Atomic uint32_t ops, posts;
	/* Of an endpoint or a queue whose recorder keeps counters; otherwise NULL. */
	struct efa_tp_counters *_Atomic counters;
	/* Of an endpoint; otherwise NULL. */
	struct efa_tp_peek_loop *_Atomic peek_loop;
};

struct efa_tp_fid_state *efa_tp_fid_state_open(void);

/* Fires setup_closed, and closes its tally. */
void efa_tp_fid_state_close(struct efa_tp_fid_state *state);

/* Counts from 1, and passes over 0 when it wraps: 0 stands for "not known". */
static inline uint32_t efa_tp_next_nonzero(_Atomic uint32_t *sequence)
{
	uint32_t value = efa_tp_add_fetch(sequence, 1);

	return value ? value : efa_tp_add_fetch(sequence, 1);
}

/* Fires a hot event, after filling in its `ep` and `seq`. */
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
