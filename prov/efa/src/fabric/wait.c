/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The call sites of the events efa:wait_* about spins and polls. */

#include "fabric/wait.h"

#include "fabric/tally.h"

/* A spin that never ends must show too: after this many ns, and each time that has doubled. */
#define FIRST_REPORT_NS 125000000

/*
 * A process that sleeps or yields as it waits has thousands of gaps a second, which would push the
 * cause of a hang out of a flight recorder. After so many in one wait, the short ones are held
 * back.
 */
#define IDLE_GAPS_MAX 100
#define SHORT_GAP_NS 50000000

static void report_spin(struct efa_tp_spin *spin, struct efa_tp_ledger *ledger, uint64_t calls,
			uint32_t op, bool ongoing)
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

	efa_tp_op_event(wait_busy, &wait, ledger);
}

void efa_tp_spin_refused(struct efa_tp_spin *spin, struct efa_tp_ledger *ledger,
			 const struct efa_tp_op *op, uint64_t start)
{
	struct efa_tp_counters *tally = efa_tp_tally_of(ledger);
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
	if (tally)
		efa_tp_tally_busy(tally, efa_tp_load(&spin->kind), efa_tp_load(&spin->peer),
				  calls == 1, efa_tp_load(&spin->since), now);

	after = efa_tp_load(&spin->report_after);
	if (now > efa_tp_load(&spin->since) + after &&
	    atomic_compare_exchange_strong(&spin->report_after, &after, after * 2))
		report_spin(spin, ledger, calls, 0, true);
}

void efa_tp_spin_ended(struct efa_tp_spin *spin, struct efa_tp_ledger *ledger, uint32_t op)
{
	uint64_t calls = atomic_exchange(&spin->calls, 0);

	if (calls)
		report_spin(spin, ledger, calls, op, false);
}

void efa_tp_poll_gap(struct efa_tp_polling *polling, struct efa_tp_ledger *ledger, uint64_t last,
		     uint64_t now, bool blocks)
{
	struct efa_tp_wait gap = { .time = last, .duration = now - last };

	/* Of the threads that come back together, one reports. */
	if (!last || efa_tp_load(&polling->waiters) ||
	    !atomic_compare_exchange_strong(&polling->last, &last, now))
		return;
	if (!blocks && gap.duration < SHORT_GAP_NS && !efa_tp_load(&polling->found) &&
	    ++polling->idle_gaps > IDLE_GAPS_MAX)
		efa_tp_call.gap = (struct efa_tp_held_gap){ ledger, gap.time, gap.duration };
	else
		efa_tp_op_event(wait_gap, &gap, ledger);
}

void efa_tp_poll_look(struct efa_tp_polling *polling, struct efa_tp_ledger *ledger, uint64_t now)
{
	uint64_t due = efa_tp_load(&polling->look_at), since = efa_tp_load(&polling->idle_since);
	bool is_idle = since && since < now && !efa_tp_load(&polling->found);
	struct efa_tp_wait idle = { .time = since, .duration = is_idle ? now - since : 0 };
	uint64_t step = efa_tp_look_step(idle.duration);

	/* Of several threads, one looks. */
	if (now <= due || !atomic_compare_exchange_strong(&polling->look_at, &due, now + step))
		return;
	efa_tp_store(&polling->blocked, false);
	if (is_idle) {
		efa_tp_op_event(wait_idle, &idle, ledger);
	} else {
		efa_tp_store(&polling->found, false);
		efa_tp_store(&polling->idle_since, now);
		efa_tp_store(&polling->idle_gaps, 0);
	}
}

void efa_tp_poll_blocks(struct efa_tp_polling *polling, struct efa_tp_ledger *ledger)
{
	struct efa_tp_wait block = { 0 };

	polling->waiters++;
	if (efa_tracepoint_enabled(wait_block) && !efa_tp_load(&polling->blocked) &&
	    !atomic_exchange(&polling->blocked, true))
		efa_tp_op_event(wait_block, &block, ledger);
}
