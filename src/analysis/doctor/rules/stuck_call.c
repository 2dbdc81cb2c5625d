/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* unfinished_op, for an MPI call that is stuck although no rule has said why. */

#include "config.h"

#include "analysis/doctor/rules/call_findings.h"
#include "analysis/doctor/rules/detail.h"
#include "analysis/doctor/rules/findings.h"

static bool is_busy(const struct rank_state *rank)
{
	const struct position *position = &rank->position;

	return position->mpi && !position->call && !position->is_outside && !rank->has_finished &&
	       !rank->has_crashed;
}

static void report_stuck_call(const struct rule_ctx *ctx, const struct rank_state *rank)
{
	const struct rank_state *root = rank->calls.root;
	struct finding draft = {
		.variant = VARIANT_CALLS,
		/* A rank that still makes calls may yet make the right one. */
		.is_fatal = !is_busy(root),
		.process = rank->process,
		.peer = rank->calls.edge ? rank->calls.edge->peer->process : NULL,
		.root = root->position.call ? NULL : root->process,
		.time = rank->position.call->args.span.begin,
		.cost = rank->position.age,
		.priority = 2 * (root == rank) + (root->calls.nearest == rank),
	};
	struct finding *finding = findings_add(ctx, &draft);

	if (!finding)
		return;
	put_call_wait(ctx, rank, &finding->summary);
	buffer_format(&finding->summary, ", and has done so for %s.", DURATION(draft.cost));
	if (draft.root)
		buffer_format(&finding->evidence, "The chain of waiting ends at %s, which %s.",
			      NAME(ctx, root->process),
			      draft.is_fatal ? STATE(ctx, root) : "still makes calls");
	else
		buffer_put(&finding->evidence, "The calls do not show who was to act.");
	buffer_put(&finding->advice, "compare the call's arguments with those of the other ranks");
	finding_set_site(ctx, finding, rank->position.call->site);
	detail_sites(finding, NULL);
}

/* Operations show nothing of a wait in MPI's own shared memory. */
void find_stuck_calls(const struct rule_ctx *ctx)
{
	if (findings_have_fatal(ctx))
		return;
	for_each(rank, ctx->ranks, ctx->rank_count)
		if (rank->position.call && !rank->position.may_compute)
			report_stuck_call(ctx, rank);
}
