/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The rank at the end of a long chain of waiting, if no earlier rule has explained it. It is
 * reported as no_progress if it does not poll, and otherwise as late_sender.
 */

#include "config.h"

#include "analysis/doctor/rules/detail.h"
#include "analysis/doctor/rules/findings.h"
#include "analysis/doctor/rules/phrases.h"

/* In a chain of one edge, the waiter's unfinished_op says all that there is to say. */
static bool is_unexplained_root(const struct rule_ctx *ctx, const struct rank_state *rank)
{
	return rank->chain.farthest && rank->chain.farthest->chain.depth >= 2 &&
	       !rank->is_waiting && !findings_explain_rank(ctx, rank);
}

static void report(const struct rule_ctx *ctx, const struct rank_state *root)
{
	struct finding draft = {
		.cause = CAUSE_APPLICATION,
		.is_fatal = true,
		.is_inferred = true,
		.process = root->process,
		.root = root->process,
		.time = root->activity->last_op,
		.cost = root->chain.farthest->idle_ns,
		.priority = root->chain.waiter_count,
	};
	struct finding *finding = findings_add(ctx, &draft);

	if (!finding)
		return;
	buffer_format(&finding->summary, "%s %s, and holds up %s.", NAME(ctx, root->process),
		      STATE(ctx, root), COUNT(root->chain.waiter_count, "other"));
	put_chain(ctx, root->chain.farthest, &finding->evidence);
	buffer_char(&finding->evidence, '.');
	put_advice_on_root(root, &finding->advice);
	detail_pending(ctx, finding, NULL);
}

void find_roots_not_polling(const struct rule_ctx *ctx)
{
	for_each(rank, ctx->ranks, ctx->rank_count)
		if (is_unexplained_root(ctx, rank) && rank->polling == POLLING_STOPPED)
			report(ctx, rank);
}

void find_roots_not_sending(const struct rule_ctx *ctx)
{
	for_each(rank, ctx->ranks, ctx->rank_count)
		if (is_unexplained_root(ctx, rank) && rank->polling != POLLING_STOPPED)
			report(ctx, rank);
}
