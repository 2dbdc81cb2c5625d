/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* backpressure: a rank spins on -FI_EAGAIN. */

#include "config.h"

#include "analysis/doctor/rules/detail.h"
#include "analysis/doctor/rules/findings.h"
#include "analysis/doctor/rules/phrases.h"
#include "analysis/doctor/state/wait_edges.h"

FINDING_KIND(backpressure,
	     "A rank spins on -FI_EAGAIN, for a full queue or for a peer's handshake.");

static void put_summary(const struct rule_ctx *ctx, const struct pair_stats *spins, bool is_stuck,
			int64_t cost, struct buffer *out)
{
	const struct pair_event *spin = &spins->worst;

	buffer_format(out, "%s %s on -FI_EAGAIN for %s%s: ", NAME(ctx, spins->process),
		      is_stuck ? "has spun" : "spun",
		      spin->is_lower_bound && !is_stuck ? "at least " : "", DURATION(cost));
	if (spins->code == CODE_BEFORE_HANDSHAKE)
		buffer_format(out, "the handshake of %s %s.", NAME(ctx, spins->peer),
			      is_stuck ? "never came" : "came late");
	else if (spin->is_code_inferred && !is_stuck)
		buffer_put(out, "a queue was full, or a peer's handshake came late.");
	else if (spins->peer)
		buffer_format(out, "its queue towards %s was full.", NAME(ctx, spins->peer));
	else
		buffer_format(out, "its %s queue was full.",
			      spin->op_kind == OP_RECV ? "receive" : "send");
}

static const char *advice_on(const struct pair_stats *spins, bool never_polled)
{
	if (never_polled)
		return "read the completion queue between tries: nothing else makes room";
	if (spins->code == CODE_BEFORE_HANDSHAKE)
		return "have the peer poll from the start: only then does it answer";
	return "have both sides poll more often, or keep fewer operations in flight";
}

static void check_spins(const struct rule_ctx *ctx, const struct rank_state *rank,
			const struct pair_stats *spins)
{
	const struct rank_state *peer = rank_of(ctx->state, spins->peer);
	const struct pair_event *spin = &spins->worst;
	bool is_stuck = is_stuck_spin(ctx->state, rank, spins);
	bool never_polled = is_stuck && rank->activity->last_poll <
						spin->time + BRIEF_NS + rank->poll_time_error;
	int64_t cost = is_stuck ? MAX(spins->total_ns, rank->idle_ns) : spins->total_ns;
	struct finding draft = {
		.variant = spins->code,
		.cause = rank->error_cause ?: CAUSE_APPLICATION,
		.is_problem = is_substantial(ctx, cost),
		.is_fatal = is_stuck,
		.is_inferred = spin->is_code_inferred && spins->code == CODE_BEFORE_HANDSHAKE,
		.process = rank->process,
		.peer = spins->peer,
		.nic = spin->nic,
		.time = spin->time,
		.cost = cost,
	};
	struct finding *finding;

	if (!is_stuck && !is_noteworthy(ctx, cost))
		return;
	finding = findings_add(ctx, &draft);
	if (!finding)
		return;
	put_summary(ctx, spins, is_stuck, cost, &finding->summary);
	buffer_format(&finding->evidence, "libfabric refused %s%s in %s.",
		      is_stuck ? "at least " : "", COUNT(spins->count, "call"),
		      COUNT(MAX(spins->events, spins->max_detail), "spin"));
	if (never_polled && evidence_has(ctx->evidence, EVIDENCE_POLLING))
		buffer_put(&finding->evidence, " It does not poll between them.");
	else if (is_stuck && peer)
		buffer_format(&finding->evidence, " %s %s.", NAME(ctx, peer->process),
			      STATE(ctx, peer));
	buffer_put(&finding->advice, advice_on(spins, never_polled));
	detail_events(ctx, finding, "wait_busy", "count_busy");
}

void find_spins(const struct rule_ctx *ctx)
{
	for_each(rank, ctx->ranks, ctx->rank_count)
		for_each_pair(spins, rank, PAIR_EAGAIN)
			check_spins(ctx, rank, spins);
}
