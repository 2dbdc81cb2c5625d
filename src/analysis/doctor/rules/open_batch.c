/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* open_batch: the provider may hold an operation with FI_MORE until one without it follows. */

#include "config.h"

#include "analysis/doctor/rules/detail.h"
#include "analysis/doctor/rules/findings.h"
#include "analysis/doctor/rules/phrases.h"
#include "analysis/doctor/state/stalls.h"
#include "model/runtime/describe.h"

FINDING_KIND(open_batch, "A rank's last operation had FI_MORE, so the provider holds it back.");

static void report(const struct rule_ctx *ctx, const struct rank_state *rank,
		   const struct open_batch *batch)
{
	const struct op *op = batch->op;
	struct finding draft = {
		.cause = CAUSE_APPLICATION,
		.is_fatal = true,
		.is_inferred = !batch->is_known_unsent,
		.process = rank->process,
		.peer = rank_process(rank_at(ctx->state, op->peer)),
		.root = rank->process,
		.nic = op->endpoint->domain->nic,
		.time = op->begin,
		.cost = batch->age,
	};
	struct finding *finding = findings_add(ctx, &draft);

	if (!finding)
		return;
	buffer_format(&finding->summary,
		      "The last post of %s had FI_MORE, and nothing has followed for %s.",
		      NAME(ctx, rank->process), DURATION(batch->age));
	buffer_put(&finding->evidence, "It was a ");
	describe_op(ctx->job, op, &finding->evidence);
	buffer_put(&finding->evidence, batch->is_known_unsent ?
					       ". No packet of it has gone to the NIC." :
					       ". It has not completed.");
	buffer_put(&finding->advice, "post the last operation of each batch without FI_MORE");
	detail_batches(ctx, finding, rank->process);
}

void find_open_batches(const struct rule_ctx *ctx)
{
	for_each(rank, ctx->ranks, ctx->rank_count)
		for_each(batch, rank->open_batches, rank->open_batch_count)
			report(ctx, rank, batch);
}
