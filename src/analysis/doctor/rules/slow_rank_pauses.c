/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* straggler: a rank, or every rank of a host, keeps pausing for longer than comparable ranks. */

#include "config.h"

#include <stdlib.h>

#include "analysis/doctor/rules/detail.h"
#include "analysis/doctor/rules/findings.h"
#include "analysis/doctor/rules/phrases.h"
#include "analysis/doctor/rules/straggler.h"
#include "analysis/doctor/state/median.h"
#include "analysis/doctor/state/pauses.h"

FINDING_KIND(straggler, "A rank, a host or a NIC is consistently slower than the others.");

/*
 * Returns the job's norm, but with the waiting of the peers that this rank held up if that is more.
 * In a large job, a delay reaches only the neighbours for a long while.
 */
static struct pause_norm norm_around(const struct rule_ctx *ctx, const struct rank_state *rank)
{
	struct pause_norm norm = ctx->state->pause_norm;
	size_t count = 0;
	int64_t *waited, median;

	if (!rank->pairs[PAIR_LATE_SEND].begin)
		return norm;
	waited = memory_zalloc(rank->pairs[PAIR_LATE_SEND].end - rank->pairs[PAIR_LATE_SEND].begin,
			       sizeof(*waited));
	for_each_pair(late, rank, PAIR_LATE_SEND)
		if (late->code != CODE_STARTUP && late->peer)
			waited[count++] = rank_of(ctx->state, late->peer)->activity->waited_ns;
	median = low_median(waited, count);
	norm.waited_ns = MAX(norm.waited_ns, median);
	free(waited);
	return norm;
}

/* The rank's extra pauses cost only as much as the others have waited longer. */
static int64_t cost_of(const struct rank_state *rank, const struct pause_norm *norm)
{
	return MIN(rank->activity->paused_ns - norm->paused_ns,
		   norm->waited_ns - rank->activity->waited_ns);
}

/* Returns the longest pause after startup that delayed a message, or NULL. */
static const struct pair_event *longest_pause(const struct rank_state *rank)
{
	static const enum pair_kind kinds[] = { PAIR_LATE_SEND, PAIR_LATE_RECV,
						PAIR_UNPOLLED_RECV };
	const struct pair_event *longest = NULL;

	for_each(kind, kinds, COUNT_OF(kinds))
		for_each_pair(late, rank, *kind)
			if (late->code != CODE_STARTUP &&
			    (!longest || late->worst.duration > longest->duration))
				longest = &late->worst;
	return longest;
}

/* No single pause may make up much of the cost, and the rank must seldom wait itself. */
static bool is_straggler(const struct rule_ctx *ctx, const struct rank_state *rank)
{
	const struct pair_event *longest = longest_pause(rank);
	struct pause_norm norm = norm_around(ctx, rank);
	int64_t cost = cost_of(rank, &norm);

	return is_within_norm(rank, &norm) && pauses_regularly(rank) && longest &&
	       longest->duration <= cost / FACTOR &&
	       usual_wait_ns(rank) <= norm.waited_ns / FACTOR && is_noteworthy(ctx, cost);
}

static void report(const struct rule_ctx *ctx, const struct rank_state *rank, bool is_whole_host)
{
	const struct activity *activity = rank->activity;
	struct pause_norm norm = norm_around(ctx, rank);
	int64_t cost = cost_of(rank, &norm);
	struct finding draft = {
		.variant = is_whole_host ? STRAGGLER_HOST : STRAGGLER_RANK,
		.cause = is_whole_host ? CAUSE_ENVIRONMENT : CAUSE_APPLICATION,
		.is_problem = is_substantial(ctx, cost),
		.process = rank->process,
		.root = rank->process,
		.time = longest_pause(rank)->time,
		.cost = cost,
	};
	struct finding *finding = findings_add(ctx, &draft);

	if (!finding)
		return;
	if (is_whole_host) {
		buffer_format(&finding->summary, "All ranks of the host %.64s are",
			      rank->process->host->name);
		buffer_put(&finding->advice,
			   "look for other load or throttling on that host, or replace it");
	} else {
		buffer_format(&finding->summary, "%s is", NAME(ctx, rank->process));
		buffer_put(&finding->advice,
			   runtime_advice(runtime_of_delay(rank, longest_pause(rank)),
					  ADVICE_SLOW_RANK));
	}
	buffer_format(&finding->summary,
		      " consistently slower than the others, which waited %s longer.",
		      DURATION(norm.waited_ns - activity->waited_ns));
	buffer_format(&finding->evidence, "%s spent %s between its calls, in %s, and waited %s.",
		      NAME(ctx, rank->process), DURATION(activity->paused_ns),
		      COUNT(activity->pauses, "pause"), DURATION(activity->waited_ns));
	buffer_format(&finding->evidence,
		      " The median of %zu processes spent %s, and those that it held up waited %s.",
		      norm.rank_count, DURATION(norm.paused_ns), DURATION(norm.waited_ns));
	if (is_whole_host)
		detail_command(finding, "report", "--by host");
	else
		detail_waits(finding, rank->process);
}

/* The comparable ranks of one host. */
struct host_ranks {
	size_t slow, normal;
};

void find_slow_ranks_by_pauses(const struct rule_ctx *ctx)
{
	struct host_ranks *hosts;

	if (ctx->state->pause_norm.rank_count < PEERS_MIN)
		return;
	hosts = memory_zalloc(ctx->job->host_count + 1, sizeof(*hosts));
	for_each(rank, ctx->ranks, ctx->rank_count) {
		struct host_ranks *host = &hosts[rank->process->host->number];

		if (is_straggler(ctx, rank))
			host->slow++;
		else if (is_within_norm(rank, &ctx->state->pause_norm))
			host->normal++;
	}
	for_each(rank, ctx->ranks, ctx->rank_count) {
		const struct host_ranks *host = &hosts[rank->process->host->number];

		if (is_straggler(ctx, rank))
			report(ctx, rank, host->slow > 1 && !host->normal);
	}
	free(hosts);
}
