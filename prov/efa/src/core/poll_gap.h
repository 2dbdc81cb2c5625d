/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Emits an efa:wait_gap that fabric/polling.c has deferred. Such a gap is emitted only if the poll
 * that ended it finds a packet or a completion.
 */

#ifndef EFA_TP_CORE_POLL_GAP_H
#define EFA_TP_CORE_POLL_GAP_H

#include "core/call.h"

/* Call before the event of a packet or a completion that a poll has found. */
EFA_TP_INLINE void efa_tp_emit_deferred_gap(void)
{
	struct efa_tp_deferred_gap *deferred = &efa_tp_call.gap;

	if (efa_tp_unlikely(deferred->domain_state)) {
		struct efa_tp_wait gap = { .time = deferred->time, .duration = deferred->duration };

		efa_tp_emit_op_event(wait_gap, &gap, deferred->domain_state);
		deferred->domain_state = NULL;
	}
}

#endif /* EFA_TP_CORE_POLL_GAP_H */
