/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * straggler, where the evidence has no pauses but has two of their effects on the time of receives.
 * If ranks post their receives after they compute, a slow rank's own receives are short. If they
 * post them before, its peers' receives take longer from it than from their other senders.
 */

#include "config.h"

#include <stdlib.h>

#include "analysis/doctor/rules/detail.h"
#include "analysis/doctor/rules/findings.h"
#include "analysis/doctor/rules/phrases.h"
#include "analysis/doctor/rules/straggler.h"
#include "analysis/doctor/state/median.h"

/* The sum of struct recv_times over a rank's endpoints. */
struct rank_recvs {
	int64_t count, total_ns;
	bool has_slow_sender;
};

/* The medians of the ranks that receive about as often as most do. */
struct recv_norm {
	int64_t count, total_ns;
	size_t rank_count;
};

static struct rank_recvs recvs_of(const struct rule_ctx *ctx, const struct rank_state *rank)
{
	struct rank_recvs sum = { 0 };

	for_each(endpoint, rank->endpoints, rank->endpoint_count) {
		const struct recv_times *times = &ep_stats_of(ctx->evidence, *endpoint)->recv_times;

		sum.count = time_sum(sum.count, (int64_t)MIN(times->count, TIME_MAX));
		sum.total_ns = time_sum(sum.total_ns, times->total_ns);
		sum.has_slow_sender |= times->has_slow_sender;
	}
	return sum;
}

static bool is_comparable(struct rank_recvs recvs, const struct recv_norm *norm)
{
	return recvs.count >= REPEATS && recvs.count >= norm->count / FACTOR &&
	       recvs.count / FACTOR <= norm->count;
}

static struct recv_norm norm_of(const struct rule_ctx *ctx)
{
	int64_t *values = memory_zalloc(ctx->rank_count + 1, sizeof(*values));
	struct recv_norm norm = { 0 };
	size_t count = 0;

	for_each(rank, ctx->ranks, ctx->rank_count)
		if (recvs_of(ctx, rank).count >= REPEATS)
			values[count++] = recvs_of(ctx, rank).count;
	norm.count = low_median(values, count);
	for_each(rank, ctx->ranks, ctx->rank_count)
		if (is_comparable(recvs_of(ctx, rank), &norm))
			values[norm.rank_count++] = recvs_of(ctx, rank).total_ns;
	norm.total_ns = high_median(values, norm.rank_count);
	free(values);
	return norm;
}

/* Returns the finding with all but its evidence, or NULL. */
static struct finding *report(const struct rule_ctx *ctx, const struct rank_state *rank,
			      int64_t cost)
{
	struct finding draft = {
		.variant = STRAGGLER_RANK,
		.is_problem = is_substantial(ctx, cost),
		.is_inferred = true,
		.process = rank->process,
		.root = rank->process,
		.time = NO_TIME,
		.cost = cost,
	};
	struct finding *finding = is_noteworthy(ctx, cost) ? findings_add(ctx, &draft) : NULL;

	if (!finding)
		return NULL;
	buffer_format(&finding->summary, "%s is consistently later than the others.",
		      NAME(ctx, rank->process));
	buffer_put(&finding->advice, "balance the work, and check its CPU, GPU and NIC; "
				     "`record --level ops` tells which is slow");
	detail_command(finding, "report", "--by peer");
	return finding;
}

static void report_short_recvs(const struct rule_ctx *ctx, const struct rank_state *rank,
			       struct rank_recvs own, const struct recv_norm *norm)
{
	/* Receives overlap, so their sum may exceed the job's time. */
	double others_waited = (double)MIN(norm->total_ns, ctx->duration);
	double share = 1 - (double)own.total_ns / (double)norm->total_ns;
	struct finding *finding = report(ctx, rank, (int64_t)(others_waited * share));

	if (finding)
		buffer_format(
			&finding->evidence,
			"Its %s took about %s in all, and those of the median of %zu processes "
			"%s. The cost is an estimate.",
			COUNT(own.count, "receive"), DURATION(own.total_ns), norm->rank_count,
			DURATION(norm->total_ns));
}

/* At least two receivers must find the rank slow, and more of them than do not. */
static void check_receivers(const struct rule_ctx *ctx, const struct rank_state *rank)
{
	const struct pair_stats *slow = NULL;
	uint64_t unaffected = 1;
	struct finding *finding;

	for_each_pair(receivers, rank, PAIR_FREQUENT_SENDER) {
		if (receivers->code == CODE_SLOW_SENDER)
			slow = receivers;
		else
			unaffected = receivers->events;
	}
	if (!slow || slow->events <= unaffected)
		return;
	finding = report(ctx, rank, slow->total_ns / (int64_t)slow->events);
	if (finding)
		buffer_format(&finding->evidence,
			      "At %s, receives from it took over %d times as long as from the "
			      "promptest other sender. It awaits none of its own senders so. The "
			      "cost is an estimate.",
			      COUNT(slow->events, "peer"), FACTOR);
}

void find_slow_ranks_by_recv_times(const struct rule_ctx *ctx)
{
	struct recv_norm norm = norm_of(ctx);

	if (norm.rank_count < PEERS_MIN)
		return;
	for_each(rank, ctx->ranks, ctx->rank_count) {
		struct rank_recvs own = recvs_of(ctx, rank);

		/* A slow NIC has the same effects, and is the better explanation. */
		if (findings_name_rank(ctx, &straggler_kind, rank) || !is_comparable(own, &norm))
			continue;
		if (norm.total_ns && own.total_ns <= norm.total_ns / FACTOR)
			report_short_recvs(ctx, rank, own, &norm);
		else if (!own.has_slow_sender)
			check_receivers(ctx, rank);
	}
}
