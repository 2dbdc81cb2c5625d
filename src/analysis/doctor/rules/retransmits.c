/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* retransmits: one of a NIC's hardware counters for trouble rose during the job. */

#include "config.h"

#include "analysis/doctor/rules/detail.h"
#include "analysis/doctor/rules/findings.h"
#include "analysis/doctor/rules/phrases.h"
#include "analysis/doctor/state/nics.h"

FINDING_KIND(retransmits, "A NIC counted resent packets, timeouts or drops.");

/* If resends are not rare, they are blamed for all time beyond the fastest of each size. */
static int64_t estimate_cost(const struct rule_ctx *ctx, const struct nic_stats *stats,
			     int64_t resent)
{
	double excess = 0;

	if (!stats || resent < REPEATS || (uint64_t)resent < stats->completed_ops / RARE)
		return NO_COST;
	for_each(size, stats->latencies, LATENCY_SIZE_CLASSES)
		excess += (double)size->total_ns - (double)size->min_ns * (double)size->count;
	return clamp_cost(ctx, excess) ?: NO_COST;
}

static void put_counters(const struct nic *nic, struct buffer *out)
{
	const char *separator = "Its ";

	for (enum hw_counter counter = 0; counter < HW_COUNTERS; counter++) {
		if (nic->hw_deltas[counter] <= 0)
			continue;
		buffer_format(out, "%s%s rose by %" PRId64, separator, hw_counter_names[counter],
			      nic->hw_deltas[counter]);
		separator = ", ";
	}
	buffer_put(out, ". A NIC counts for other jobs too.");
}

static void report(const struct rule_ctx *ctx, const struct nic *nic, int64_t largest_delta)
{
	const struct nic_stats *stats = nic_stats_of(ctx->state, nic);
	int64_t resent = MAX(nic->hw_deltas[HW_RETRANS_PKTS], 0);
	int64_t cost = estimate_cost(ctx, stats, resent);
	struct finding draft = {
		.stage = resent ? STAGE_OF_RULE : STAGE_SIDE_EFFECT,
		.cause = resent ? CAUSE_NETWORK : CAUSE_UNKNOWN,
		.is_problem = is_substantial(ctx, cost),
		.process = stats ? process_of(stats->endpoint) : NULL,
		.host = nic->host,
		.nic = nic->name,
		.time = NO_TIME,
		.cost = cost,
		.priority = largest_delta,
	};
	struct finding *finding = findings_add(ctx, &draft);

	if (!finding)
		return;
	if (resent)
		buffer_format(&finding->summary, "The NIC sent %s again", COUNT(resent, "packet"));
	else
		buffer_put(&finding->summary, "The NIC counted trouble");
	if (stats)
		buffer_format(&finding->summary, ", during %s",
			      COUNT(stats->completed_ops, "operation"));
	buffer_char(&finding->summary, '.');
	put_counters(nic, &finding->evidence);
	if (cost != NO_COST)
		buffer_put(&finding->evidence, " The cost is an estimate.");
	buffer_put(
		&finding->advice,
		"keep the hosts in one placement group; if one NIC stands out, replace its host");
	detail_query(finding, "* FROM nics", NULL, NULL);
}

void find_retransmits(const struct rule_ctx *ctx)
{
	for_each(nic, ctx->job->nics, ctx->job->nic_count) {
		int64_t largest_delta = 0;

		for_each(delta, (*nic)->hw_deltas, HW_COUNTERS)
			largest_delta = MAX(largest_delta, *delta);
		if (largest_delta)
			report(ctx, *nic, largest_delta);
	}
}
