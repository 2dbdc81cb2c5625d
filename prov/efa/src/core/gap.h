/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A gap between polls whose event is written only if the poll after it finds something. */

#ifndef EFA_TP_GAP_H
#define EFA_TP_GAP_H

#include "core/call.h"

/* Call before the event of a packet or a completion that a poll has found. */
EFA_TP_INLINE void efa_tp_gap_release(void)
{
	struct efa_tp_held_gap *held = &efa_tp_call.gap;

	if (efa_tp_unlikely(held->ledger)) {
		struct efa_tp_wait gap = { .time = held->time, .duration = held->duration };

		efa_tp_op_event(wait_gap, &gap, held->ledger);
		held->ledger = NULL;
	}
}

#endif /* EFA_TP_GAP_H */
