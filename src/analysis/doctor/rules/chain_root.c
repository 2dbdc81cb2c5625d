/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The rank at the end of a long chain of waiting, if no earlier rule has explained it. It is
 * reported as no_progress if it does not poll, and otherwise as late_sender.
 */

#include "config.h"

#include "analysis/doctor/rules/detail.h"
#include "analysis/doctor/rules/findings.h"
#include "analysis/doctor/rules/phrases.h"
#include "analysis/doctor/state/flow_waits.h"

/* In a chain of one operation, the waiter's unfinished_op says all that there is to say. */
static bool is_unexplained_root(const struct rule_ctx *ctx, const struct rank_state *rank)
{
	const struct rank_state *farthest = rank->chain.farthest;

	return farthest && (farthest->chain.depth >= 2 || rank->flows.incoming) &&
	       !rank->is_waiting && !findings_explain_rank(ctx, rank);
}

/* Says what the root owes, going by the surest of the waits for it. */
static void put_flow(const struct rule_ctx *ctx, const struct rank_state *root, struct buffer *out)
{
	const struct flow_wait *best = NULL;

	for (const struct flow_wait *wait = root->flows.incoming; wait; wait = wait->next_incoming)
		if (wait->is_accepted && (!best || flow_is_blocked(best) > flow_is_blocked(wait)))
			best = wait;
	if (!best)
		return;
	if (flow_awaits_data(best))
		buffer_format(out, "%s has posted receives for which %s has sent nothing. ",
			      NAME(ctx, best->waiter->process), NAME(ctx, root->process));
	else if (!flow_is_blocked(best))
		buffer_format(out, "%s has sent it data for which it has posted no receive. ",
			      NAME(ctx, best->waiter->process));
	else
		buffer_format(
			out,
			"It has posted no further receive for %s, which therefore cannot send. "
			"The trace would look the same if both were busy with other work. ",
			NAME(ctx, best->waiter->process));
}

static void report(const struct rule_ctx *ctx, const struct rank_state *root)
{
	struct finding draft = {
		.cause = CAUSE_APPLICATION,
		.is_fatal = !root->flows.has_precedent,
		.is_inferred = true,
		.process = root->process,
		.root = root->process,
		.time = root->activity->last_op,
		.cost = root->chain.farthest->idle_ns,
		.priority = root->chain.waiter_count,
		.explains_process = root->flows.incoming,
	};
	struct finding *finding = findings_add(ctx, &draft);

	if (!finding)
		return;
	buffer_format(&finding->summary, "%s %s, and holds up %s.", NAME(ctx, root->process),
		      STATE(ctx, root), COUNT(root->chain.waiter_count, "other"));
	put_flow(ctx, root, &finding->evidence);
	put_chain(ctx, root->chain.farthest, &finding->evidence);
	buffer_char(&finding->evidence, '.');
	if (root->flows.has_precedent)
		buffer_put(&finding->evidence,
			   " They have waited as long before, so it may only be computing.");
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
