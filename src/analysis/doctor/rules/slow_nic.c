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

/* For each size class, the median of the NICs' fastest times, or 0 if too few NICs have any. */
static void find_norms(const struct job_state *state, int64_t norms[LATENCY_SIZE_CLASSES])
{
	int64_t *times = memory_zalloc(state->nic_count + 1, sizeof(*times));

	for (unsigned int size = 0; size < LATENCY_SIZE_CLASSES; size++) {
		size_t count = 0;

		for_each(nic, state->nics, state->nic_count)
			if ((*nic)->latencies[size].count >= REPEATS)
				times[count++] = (*nic)->latencies[size].min_ns;
		norms[size] = count >= PEERS_MIN ? MAX(low_median(times, count), 1) : 0;
	}
	free(times);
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

static void check_nic(const struct rule_ctx *ctx, const struct nic_stats *nic, const int64_t *norms)
{
	const struct latency_stats *worst = NULL;
	double total_excess = 0, worst_excess = 0;
	int64_t cost;

	for (unsigned int size = 0; size < LATENCY_SIZE_CLASSES; size++) {
		const struct latency_stats *stats = &nic->latencies[size];
		double excess = (double)(stats->min_ns - norms[size]) * (double)stats->count;

		if (!norms[size] || stats->count < REPEATS ||
		    stats->min_ns / FACTOR < norms[size] || stats->min_ns - norms[size] < PAUSE_NS)
			continue;
		total_excess += excess;
		if (excess > worst_excess) {
			worst = stats;
			worst_excess = excess;
		}
	}
	cost = clamp_cost(ctx, total_excess);
	if (worst && is_noteworthy(ctx, cost))
		report(ctx, nic, worst, norms[worst->size_class], cost);
}

void find_slow_nics(const struct rule_ctx *ctx)
{
	int64_t norms[LATENCY_SIZE_CLASSES];

	find_norms(ctx->state, norms);
	for_each(nic, ctx->state->nics, ctx->state->nic_count)
		check_nic(ctx, *nic, norms);
}
