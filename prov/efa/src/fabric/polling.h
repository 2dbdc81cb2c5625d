/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Summarizes how a domain is polled: gaps between polls, polls that find nothing, and blocking
 * reads. A poll is a read of any CQ or fi_cntr of the domain.
 *
 * Each poll calls efa_tp_polling_begin(), then efa_tp_polling_mark_progress() if it found
 * something, and then efa_tp_polling_end().
 */

#ifndef EFA_TP_FABRIC_POLLING_H
#define EFA_TP_FABRIC_POLLING_H

#include "core/poll_gap.h"
#include "core/statedump.h"
#include "core/tracer.h"
#include "fabric/wait_report.h"

struct efa_tp_polling {
	/* When the latest poll returned, or 0 if that is unknown. */
	_Atomic uint64_t last;
	/* The number of threads in a blocking read. While there are any, there is no gap. */
	atomic_uint waiters;
	/* The time of the latest idle check that found progress. */
	_Atomic uint64_t idle_since;
	/* When efa_tp_polling_check_idle() is next due. */
	_Atomic uint64_t next_idle_check;
	/* A poll has found something since `idle_since`. */
	atomic_bool progressed;
	/* efa:wait_block has been emitted since the latest idle check. */
	atomic_bool block_emitted;
	/* The number of short gaps without progress since `idle_since`. */
	_Atomic uint64_t idle_gaps;
};

/* Threads share efa_tp_polling.last, so it is updated only when it is this far behind. */
#define EFA_TP_POLL_RESOLUTION_NS 2000

/* A longer time between two polls is a gap. */
#define EFA_TP_GAP_NS 100000

/* The slow paths of efa_tp_polling_begin(). */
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
	/* After a long wait the next check is far off, so make it due now. */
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
