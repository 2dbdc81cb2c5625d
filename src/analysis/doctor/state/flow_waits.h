/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Decides which ranks of a runtime with credits wait at the end of the trace, and for whom. */

#ifndef DOCTOR_STATE_FLOW_WAITS_H
#define DOCTOR_STATE_FLOW_WAITS_H

#include "analysis/doctor/state/rank_state.h"

/* Also sets `idle_ns` of each rank that waits, whether or not it polls. */
void flow_waits_derive(struct job_state *state);

/* Whether the waiter needs data. Otherwise it needs a credit. */
static inline bool flow_awaits_data(const struct flow_wait *wait)
{
	return wait->flow->dst && process_of(wait->flow->dst) == wait->waiter->process &&
	       (wait->flow->credits > 0 || !wait->flow->src);
}

/* Whether the waiter has no credit, and nothing shows that it has data to send. */
static inline bool flow_is_blocked(const struct flow_wait *wait)
{
	return !flow_awaits_data(wait) && (!wait->flow->credits || !wait->flow->dst);
}

/* The waiter's endpoint. */
static inline const struct endpoint *flow_endpoint(const struct flow_wait *wait)
{
	return flow_awaits_data(wait) ? wait->flow->dst : wait->flow->src;
}

#endif /* DOCTOR_STATE_FLOW_WAITS_H */
