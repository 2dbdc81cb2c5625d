/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* These describe a root and its waiters. */

#include "config.h"

#include "analysis/doctor/rules/call_findings.h"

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
