/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Also unfinished_op, for a call that is stuck although no rule has said why. */

#include "config.h"

#include "analysis/doctor/rules/call_findings.h"

#include "analysis/doctor/rules/detail.h"
#include "analysis/doctor/rules/findings.h"
#include "analysis/doctor/state/call_graph.h"
#include "analysis/doctor/state/positions.h"

struct finding draft_for_root(const struct rule_ctx *ctx, const struct rank_state *root)
{
	const struct rank_state *waiter = root->position.call ? root : root->calls.nearest ?: root;

	return (struct finding){
		.variant = VARIANT_CALLS,
		.cause = CAUSE_APPLICATION,
		.is_fatal = true,
		.is_inferred = waiter->position.may_compute,
		.process = root->process,
		.peer = rank_process(root->calls.nearest),
		.root = root->process,
		.time = waiter->end_time - waiter->position.age,
		.cost = waiter->position.age,
		.priority =
			(int64_t)(root->calls.waiter_count * ctx->rank_count) - (root - ctx->ranks),
		.explains_process = true,
	};
}

void put_call_wait(const struct rule_ctx *ctx, const struct rank_state *rank, struct buffer *out)
{
	const struct call_edge *edge = rank->calls.edge;

	buffer_format(out, "%s waits in %s", NAME(ctx, rank->process),
		      SITE(ctx, rank->position.call->site));
	if (edge)
		buffer_format(out, " for %s", call_wait_phrase(ctx, edge).text);
	if (edge && edge->part != rank->position.call)
		buffer_format(out, ", after %s", SITE(ctx, edge->part->site));
}

void put_waiters(const struct rule_ctx *ctx, const struct rank_state *root, struct buffer *out)
{
	if (!root->calls.nearest)
		return;
	buffer_put(out, out->len ? " " : "");
	put_call_wait(ctx, root->calls.nearest, out);
	if (root->calls.waiter_count > 1)
		buffer_format(out, ", and %s %s held up too",
			      COUNT(root->calls.waiter_count - 1, "other"),
			      root->calls.waiter_count > 2 ? "are" : "is");
	buffer_char(out, '.');
}

void finding_set_site(const struct rule_ctx *ctx, struct finding *finding,
		      const struct mpi_site *site)
{
	struct place place = place_of_site(ctx->state, site);

	finding_set_place(ctx, finding, &place);
}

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
