/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Summaries of waiting: spins on -FI_EAGAIN, gaps between polls, and polls that find nothing. */

#ifndef EFA_TP_FABRIC_POLLING_H
#define EFA_TP_FABRIC_POLLING_H

#include "core/poll_gap.h"
#include "core/statedump.h"
#include "core/tracer.h"
#include "fabric/wait_report.h"

/* Polls of any queue or counter of one domain. */
struct efa_tp_polling {
	/* When the last poll returned; 0 if that is not known. */
	_Atomic uint64_t last;
	/* Threads inside a call that blocks: they count as polling. */
	atomic_uint waiters;
	/* No poll has found anything since the first; the second is when to look again. */
	_Atomic uint64_t idle_since, next_idle_check;
	/* Since the latest look. */
	atomic_bool progressed, block_emitted;
	/* Gaps since `idle_since`. */
	_Atomic uint64_t idle_gaps;
};

/* Threads share polling.last, so it is written only when it is this far behind. */
#define EFA_TP_POLL_RESOLUTION_NS 2000
#define EFA_TP_GAP_NS 100000

void efa_tp_polling_report_gap(struct efa_tp_polling *polling,
			       struct efa_tp_fid_state *domain_state, uint64_t last, uint64_t now,
			       bool blocks);
void efa_tp_polling_check_idle(struct efa_tp_polling *polling,
			       struct efa_tp_fid_state *domain_state, uint64_t now);
void efa_tp_polling_begin_blocking(struct efa_tp_polling *polling,
				   struct efa_tp_fid_state *domain_state);

EFA_TP_INLINE void efa_tp_polling_begin(struct efa_tp_polling *polling,
					struct efa_tp_fid_state *domain_state, bool blocks)
{
	efa_tp_statedump_check();
	if (efa_tracepoint_enabled(wait_gap) || efa_tracepoint_enabled(wait_idle)) {
		uint64_t now = efa_tp_now(), last = efa_tp_load(&polling->last);

		if (efa_tp_unlikely(now > last + EFA_TP_GAP_NS))
			efa_tp_polling_report_gap(polling, domain_state, last, now, blocks);
		if (efa_tp_unlikely(now > efa_tp_load(&polling->next_idle_check)))
			efa_tp_polling_check_idle(polling, domain_state, now);
	}
	if (blocks)
		efa_tp_polling_begin_blocking(polling, domain_state);
}

EFA_TP_INLINE void efa_tp_polling_mark_progress(struct efa_tp_polling *polling)
{
	efa_tp_emit_deferred_gap();
	if (efa_tp_load(&polling->progressed))
		return;
	efa_tp_store(&polling->progressed, true);
	/* A long wait has put the next look far off. */
	if (efa_tp_load(&polling->next_idle_check) >
	    efa_tp_load(&polling->idle_since) + EFA_TP_WAIT_REPORT_NS)
		efa_tp_store(&polling->next_idle_check, 0);
}

EFA_TP_INLINE void efa_tp_polling_end(struct efa_tp_polling *polling, bool blocks)
{
	uint64_t last = efa_tp_load(&polling->last);
	uint64_t now = efa_tracepoint_enabled(wait_gap) ? efa_tp_now() : 0;

	efa_tp_call.gap.domain_state = NULL;
	if (efa_tp_unlikely(now ? now > last + EFA_TP_POLL_RESOLUTION_NS : last))
		efa_tp_store(&polling->last, now);
	if (blocks)
		polling->waiters--;
}

#endif /* EFA_TP_FABRIC_POLLING_H */
