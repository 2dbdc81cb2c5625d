/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * unfinished_op, where every rank has posted receives and none sends. That is how a runtime with
 * credits looks both while all ranks compute and when they disagree on what comes next.
 */

#include "config.h"

#include "analysis/doctor/rules/detail.h"
#include "analysis/doctor/rules/findings.h"
#include "analysis/doctor/rules/phrases.h"
#include "analysis/doctor/state/flow_waits.h"

/* Keeps the finding apart from those about one rank's wait. */
#define VARIANT_STANDSTILL 1

struct standstill {
	const struct flow_wait *example;
	size_t rank_count;
	/* The shortest time that a flow has stood still, and the longest that one did before. */
	int64_t age, longest_gap, longest_gap_max;
	uint64_t transfers;
};

static void add_rank(struct standstill *standstill, const struct rank_state *rank)
{
	standstill->rank_count++;
	for_each(wait, rank->flows.waits, rank->flows.wait_count) {
		if (!wait->is_long || flow_is_blocked(wait))
			continue;
		standstill->example = standstill->example ?: wait;
		standstill->age = MIN(standstill->age, rank->end_time - wait->flow->since);
		standstill->longest_gap = MAX(standstill->longest_gap, wait->flow->longest_gap);
		standstill->longest_gap_max =
			MAX(standstill->longest_gap_max, wait->flow->longest_gap_max);
		standstill->transfers += wait->flow->transfers;
	}
}

static void report(const struct rule_ctx *ctx, const struct standstill *standstill)
{
	const struct rank_state *waiter = standstill->example->waiter;
	bool has_history = standstill->longest_gap_max && standstill->transfers >= REPEATS;
	struct finding draft = {
		.variant = VARIANT_STANDSTILL,
		.is_fatal = waiter->process->host->has_stalled ||
			    (has_history && standstill->age / FACTOR > standstill->longest_gap_max),
		.is_inferred = true,
		.time = waiter->end_time - standstill->age,
		.cost = NO_COST,
	};
	struct finding *finding;

	if (draft.is_fatal)
		draft.cost = standstill->age;
	finding = findings_add(ctx, &draft);
	for_each(rank, ctx->ranks, ctx->rank_count)
		if (rank->flows.is_in_standstill)
			findings_add_process(ctx, &draft, rank->process);
	if (!finding)
		return;
	buffer_format(&finding->summary, "No data has moved for %s, although %s posted receives.",
		      DURATION(standstill->age), COUNT(standstill->rank_count, "process"));
	if (has_history)
		buffer_format(&finding->evidence, "No such time before was longer than %s. ",
			      DURATION(standstill->longest_gap_max));
	buffer_put(&finding->evidence,
		   "The trace does not show who was to send first. They may all "
		   "be computing, or may disagree on what comes next.");
	buffer_put(&finding->advice,
		   runtime_advice(endpoint_runtime(flow_endpoint(standstill->example)),
				  ADVICE_STANDSTILL));
	detail_command(finding, "report", "--by peer");
}

void find_standstills(const struct rule_ctx *ctx)
{
	struct standstill standstill = { .age = TIME_MAX };

	for_each(rank, ctx->ranks, ctx->rank_count)
		if (rank->flows.is_in_standstill)
			add_rank(&standstill, rank);
	if (standstill.example && standstill.age > standstill.longest_gap &&
	    !findings_have_fatal(ctx))
		report(ctx, &standstill);
}
