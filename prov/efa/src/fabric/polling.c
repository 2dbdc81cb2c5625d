/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The call sites of efa:wait_gap, efa:wait_idle and efa:wait_block. */

#include "fabric/polling.h"

#include "core/call.h"
#include "core/fid_state.h"

/*
 * A process that sleeps or yields while it waits has thousands of gaps a second. Those would push
 * the cause of a hang out of a flight recorder. So after IDLE_GAPS_MAX gaps without progress, gaps
 * under SHORT_GAP_NS are deferred; see core/poll_gap.h.
 */
#define IDLE_GAPS_MAX 100
#define SHORT_GAP_NS 50000000

void efa_tp_polling_report_gap(struct efa_tp_polling *polling,
			       struct efa_tp_fid_state *domain_state, uint64_t last, uint64_t now,
			       bool blocks)
{
	struct efa_tp_wait gap = { .time = last, .duration = now - last };

	/* If several threads resume polling together, only one reports the gap. */
	if (!last || efa_tp_load(&polling->waiters) ||
	    !atomic_compare_exchange_strong(&polling->last, &last, now))
		return;
	if (!blocks && gap.duration < SHORT_GAP_NS && !efa_tp_load(&polling->progressed) &&
	    ++polling->idle_gaps > IDLE_GAPS_MAX)
		efa_tp_call.gap =
			(struct efa_tp_deferred_gap){ domain_state, gap.time, gap.duration };
	else
		efa_tp_emit_op_event(wait_gap, &gap, domain_state);
}

void efa_tp_polling_check_idle(struct efa_tp_polling *polling,
			       struct efa_tp_fid_state *domain_state, uint64_t now)
{
	uint64_t due = efa_tp_load(&polling->next_idle_check),
		 since = efa_tp_load(&polling->idle_since);
	bool is_idle = since && since < now && !efa_tp_load(&polling->progressed);
	struct efa_tp_wait idle = { .time = since, .duration = is_idle ? now - since : 0 };
	uint64_t step = efa_tp_wait_report_interval(idle.duration);

	/* If several threads find the check due, only one makes it. */
	if (now <= due ||
	    !atomic_compare_exchange_strong(&polling->next_idle_check, &due, now + step))
		return;
	efa_tp_store(&polling->block_emitted, false);
	if (is_idle) {
		efa_tp_emit_op_event(wait_idle, &idle, domain_state);
	} else {
		efa_tp_store(&polling->progressed, false);
		efa_tp_store(&polling->idle_since, now);
		efa_tp_store(&polling->idle_gaps, 0);
	}
}

void efa_tp_polling_begin_blocking(struct efa_tp_polling *polling,
				   struct efa_tp_fid_state *domain_state)
{
	struct efa_tp_wait block = { 0 };

	polling->waiters++;
	if (efa_tracepoint_enabled(wait_block) && !efa_tp_load(&polling->block_emitted) &&
	    !atomic_exchange(&polling->block_emitted, true))
		efa_tp_emit_op_event(wait_block, &block, domain_state);
}
