/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The call site of efa:wait_busy. */

#include "fabric/eagain.h"

#include "core/tracer.h"
#include "fabric/counters.h"
#include "ipc/counters.h"

/*
 * A spin that never ends must appear too. So it is reported after this many ns, and again whenever
 * its duration has doubled.
 */
#define FIRST_REPORT_NS 125000000

static void emit_busy(struct efa_tp_eagain_spin *spin, struct efa_tp_fid_state *ep_state,
		      uint64_t calls, uint32_t op, bool ongoing)
{
	uint64_t since = efa_tp_load(&spin->since), last = efa_tp_load(&spin->last);
	struct efa_tp_wait wait = {
		.time = since,
		.duration = last > since ? last - since : 0,
		.calls = calls,
		.op = op,
		.peer = efa_tp_load(&spin->peer),
		.kind = efa_tp_load(&spin->kind),
		.ongoing = ongoing,
	};

	efa_tp_emit_op_event(wait_busy, &wait, ep_state);
}

void efa_tp_eagain_add(struct efa_tp_eagain_spin *spin, struct efa_tp_fid_state *ep_state,
		       const struct efa_tp_op *op, uint64_t start)
{
	struct efa_tp_counters *counters = efa_tp_counters_of(ep_state);
	uint64_t now = efa_tp_now();
	uint64_t calls, after;

	if (!efa_tp_load(&spin->calls)) {
		efa_tp_store(&spin->since, start);
		efa_tp_store(&spin->peer, op->peer);
		efa_tp_store(&spin->kind, op->kind);
		efa_tp_store(&spin->report_after, FIRST_REPORT_NS);
	}
	efa_tp_store(&spin->last, now);
	calls = ++spin->calls;
	if (counters)
		efa_tp_counters_add_eagain(counters, efa_tp_load(&spin->kind),
					   efa_tp_load(&spin->peer), calls == 1,
					   efa_tp_load(&spin->since), now);

	after = efa_tp_load(&spin->report_after);
	if (now > efa_tp_load(&spin->since) + after &&
	    atomic_compare_exchange_strong(&spin->report_after, &after, after * 2))
		emit_busy(spin, ep_state, calls, 0, true);
}

void efa_tp_eagain_end(struct efa_tp_eagain_spin *spin, struct efa_tp_fid_state *ep_state,
		       uint32_t op)
{
	uint64_t calls = atomic_exchange(&spin->calls, 0);

	if (calls)
		emit_busy(spin, ep_state, calls, op, false);
}
