/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* unexpected_flood: at least FLOOD messages wait for a receive, during the run or at its end. */

#include "config.h"

#include "analysis/doctor/rules/detail.h"
#include "analysis/doctor/rules/findings.h"
#include "analysis/doctor/rules/phrases.h"

FINDING_KIND(unexpected_flood, "Very many messages arrive before their receives are posted.");

static const char advice[] =
	"post the receives before the messages come, or have the sender wait for a go-ahead";

/* `worst` is the sender whose messages waited longest. */
static void report_past_flood(const struct rule_ctx *ctx, const struct pair_stats *worst,
			      int64_t cost, uint64_t backlog)
{
	struct finding draft = {
		.cause = CAUSE_APPLICATION,
		.is_problem = is_substantial(ctx, cost),
		.process = worst->process,
		.peer = worst->peer,
		.time = worst->worst.time,
		.cost = cost,
	};
	struct finding *finding = findings_add(ctx, &draft);

	if (!finding)
		return;
	buffer_format(&finding->summary, "Up to %s at once waited for a receive of %s.",
		      COUNT(backlog, "message"), NAME(ctx, worst->process));
	buffer_format(&finding->evidence, "That went on for %s, and mostly for those of %s.",
		      DURATION(cost), NAME(ctx, worst->peer));
	buffer_put(&finding->advice, advice);
	detail_messages(finding, "dst", worst->process, "unmatched");
}

void find_past_floods(const struct rule_ctx *ctx)
{
	for_each(rank, ctx->ranks, ctx->rank_count) {
		const struct pair_stats *worst = NULL;
		uint64_t backlog = 0;
		int64_t cost = 0;

		for_each_pair(flood, rank, PAIR_FLOOD) {
			cost += flood->total_ns - flood->uncertain_ns;
			backlog = MAX(backlog, flood->max_detail);
			if (!worst || flood->total_ns > worst->total_ns)
				worst = flood;
		}
		if (worst)
			report_past_flood(ctx, worst, cost, backlog);
	}
}

static const struct unreceived *oldest_unmatched(const struct unreceived_queue *queue)
{
	const struct unreceived *oldest = queue->unmatched;

	for_each(unreceived, queue->unmatched, queue->unmatched_count)
		if (unreceived->age > oldest->age)
			oldest = unreceived;
	return oldest;
}

static void report_unreceived_flood(const struct rule_ctx *ctx,
				    const struct unreceived_queue *queue)
{
	const struct unreceived *oldest = oldest_unmatched(queue);
	struct finding draft = {
		.cause = CAUSE_APPLICATION,
		.is_fatal = oldest->receiver->has_finished || oldest->age >= ctx->state->stuck_ns,
		.is_inferred = oldest->msg->packet_arrived == NO_TIME,
		.process = oldest->receiver->process,
		.peer = rank_process(oldest->sender),
		.nic = oldest->msg->dst->domain->nic,
		.time = oldest->time,
		.cost = oldest->age,
	};
	struct finding *finding = findings_add(ctx, &draft);

	if (!finding)
		return;
	buffer_format(&finding->summary, "%s still wait for a receive of %s.",
		      COUNT(queue->total_unmatched, "message"), NAME(ctx, draft.process));
	buffer_format(&finding->evidence, "The oldest, %s from %s, has waited %s.", MESSAGE(oldest),
		      NAME(ctx, draft.peer), DURATION(oldest->age));
	buffer_put(&finding->advice, advice);
	detail_command(finding, "report", "--by peer");
}

void find_unreceived_floods(const struct rule_ctx *ctx)
{
	for_each(rank, ctx->ranks, ctx->rank_count)
		for_each(queue, rank->unreceived, rank->unreceived_count)
			if (queue->total_unmatched >= FLOOD)
				report_unreceived_flood(ctx, queue);
}
