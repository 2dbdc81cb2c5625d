/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* straggler, of a NIC. A busy host delays some messages, but only a slow NIC delays the fastest. */

#include "config.h"

#include <stdlib.h>

#include "analysis/doctor/rules/detail.h"
#include "analysis/doctor/rules/findings.h"
#include "analysis/doctor/rules/phrases.h"
#include "analysis/doctor/rules/straggler.h"
#include "analysis/doctor/state/median.h"
#include "analysis/doctor/state/nics.h"

/* The medians of the NICs' fastest times in one size class. Both are 0 if too few NICs have any. */
struct latency_norm {
	int64_t min_ns;
	/* The most that the clocks' error allows. */
	int64_t min_upper_ns;
};

static struct latency_norm find_norm(const struct job_state *state, unsigned int size)
{
	int64_t *times = memory_zalloc(2 * state->nic_count + 1, sizeof(*times));
	int64_t *uppers = times + state->nic_count;
	struct latency_norm norm = { 0 };
	size_t count = 0;

	for_each(nic, state->nics, state->nic_count) {
		if ((*nic)->latencies[size].count < REPEATS)
			continue;
		times[count] = (*nic)->latencies[size].min_ns;
		uppers[count++] = (*nic)->latencies[size].min_upper_ns;
	}
	if (count >= PEERS_MIN) {
		norm.min_ns = MAX(low_median(times, count), 1);
		norm.min_upper_ns = MAX(low_median(uppers, count), 1);
	}
	free(times);
	return norm;
}

/*
 * Returns the part of the fastest time that no error of the clocks explains. A slow NIC also widens
 * the bound on that error, since the clocks are fitted to its messages. So a round trip, which has
 * no such error, may confirm the time instead: with the messages back, or with the NIC's own acks.
 */
static int64_t certain_min_ns(const struct rule_ctx *ctx, const struct nic_stats *nic,
			      const struct latency_stats *stats)
{
	const struct host_latency *back =
		hash_table_get(&ctx->evidence->host_latencies, stats->to, stats->from);
	int64_t confirmed = back && back->count >= REPEATS ? back->min_ns : 0;

	/* An acknowledgement takes both ways. */
	if (nic->ack_times.count >= REPEATS)
		confirmed = MAX(confirmed, nic->ack_times.min_ns / 2);
	return MAX(stats->min_lower_ns, MIN(stats->min_ns, confirmed));
}

/* `worst` is the size class that lost the most time, and `norm` is the norm of that class. */
static void report(const struct rule_ctx *ctx, const struct nic_stats *nic,
		   const struct latency_stats *worst, int64_t norm, int64_t cost)
{
	struct finding draft = {
		.variant = STRAGGLER_NIC,
		.cause = CAUSE_NETWORK,
		.is_problem = is_substantial(ctx, cost),
		.is_inferred = true,
		.process = process_of(nic->endpoint),
		.root = process_of(nic->endpoint),
		.nic = nic->endpoint->domain->nic,
		.time = NO_TIME,
		.cost = cost,
	};
	struct finding *finding = findings_add(ctx, &draft);

	if (!finding)
		return;
	buffer_format(&finding->summary, "The NIC of %s is consistently slower than the others.",
		      NAME(ctx, draft.process));
	buffer_format(&finding->evidence,
		      "The fastest of its %s of up to %s took %s. The median NIC's took %s.",
		      COUNT(worst->count, worst->ends_at_sender ? "send" : "message"),
		      text_size(UINT64_C(1) << MIN(2 * worst->size_class, 63)).text,
		      DURATION(worst->min_ns), DURATION(norm));
	if (worst->ends_at_sender)
		buffer_put(&finding->evidence,
			   " A process that always reads its completions late looks the same.");
	buffer_put(&finding->advice,
		   "check that its host is in the others' placement group, or replace the host");
	detail_command(finding, "report", "--by nic");
}

static void check_nic(const struct rule_ctx *ctx, const struct nic_stats *nic,
		      const struct latency_norm *norms)
{
	const struct latency_stats *worst = NULL;
	double total_excess = 0, worst_excess = 0;
	int64_t cost;

	for (unsigned int size = 0; size < LATENCY_SIZE_CLASSES; size++) {
		const struct latency_stats *stats = &nic->latencies[size];
		int64_t extra_ns = certain_min_ns(ctx, nic, stats) - norms[size].min_upper_ns;
		double excess = (double)extra_ns * (double)stats->count;

		if (!norms[size].min_ns || stats->count < REPEATS ||
		    stats->min_ns / FACTOR < norms[size].min_ns || extra_ns < PAUSE_NS)
			continue;
		total_excess += excess;
		if (excess > worst_excess) {
			worst = stats;
			worst_excess = excess;
		}
	}
	cost = clamp_cost(ctx, total_excess);
	if (worst && is_noteworthy(ctx, cost))
		report(ctx, nic, worst, norms[worst->size_class].min_ns, cost);
}

void find_slow_nics(const struct rule_ctx *ctx)
{
	struct latency_norm norms[LATENCY_SIZE_CLASSES];

	for (unsigned int size = 0; size < LATENCY_SIZE_CLASSES; size++)
		norms[size] = find_norm(ctx->state, size);
	for_each(nic, ctx->state->nics, ctx->state->nic_count)
		check_nic(ctx, *nic, norms);
}
