/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * late_sender and late_receiver, where the other rank could not go on but may have been computing
 * for just as long. So they are only notes.
 */

#include "config.h"

#include "analysis/doctor/rules/detail.h"
#include "analysis/doctor/rules/findings.h"
#include "analysis/doctor/rules/phrases.h"

/* Keeps these findings apart from the measured ones of the same kind. */
#define VARIANT_POSSIBLE 2

/* A rank that computes for as long as its peer is at times the later one, and is seen to pause. */
static bool may_pause_as_long(const struct rule_ctx *ctx, const struct rank_state *late,
			      const struct pair_stats *delays)
{
	const struct rank_state *peer = rank_of(ctx->state, delays->peer);

	return !peer || peer->activity->longest_pause / 2 > late->activity->longest_pause / FACTOR;
}

/* In a pipeline of equal stages, each is in turn the one that the previous stage needs. */
static bool pauses_like_others(const struct rule_ctx *ctx, const struct rank_state *late)
{
	const struct pause_norm *norm = &ctx->state->pause_norm;

	return norm->rank_count >= PEERS_MIN &&
	       !is_substantial(ctx, late->activity->paused_ns - norm->paused_ns);
}

static void check_delays(const struct rule_ctx *ctx, const struct rank_state *late,
			 const struct pair_stats *delays, const char *omission,
			 enum advice_topic topic)
{
	struct finding draft = {
		.variant = VARIANT_POSSIBLE,
		.cause = CAUSE_APPLICATION,
		.is_inferred = true,
		.process = late->process,
		.peer = delays->peer,
		.root = late->process,
		.time = delays->worst.time,
		.cost = delays->total_ns,
	};
	struct finding *finding;

	if (delays->worst.duration > delays->total_ns / FACTOR ||
	    may_pause_as_long(ctx, late, delays) || pauses_like_others(ctx, late) ||
	    !is_substantial(ctx, delays->total_ns) ||
	    findings_name_rank(ctx, &straggler_kind, late))
		return;
	finding = findings_add(ctx, &draft);
	if (!finding)
		return;
	buffer_format(&finding->summary, "%s could not go on for %s, until %s %s.",
		      NAME(ctx, delays->peer), DURATION(delays->total_ns), NAME(ctx, late->process),
		      omission);
	buffer_format(&finding->evidence,
		      "That happened %s, for up to %s. The trace does not show how much of that "
		      "time %s computed, so the cost is an upper bound.",
		      COUNT(delays->events, "time"), DURATION(delays->worst.duration),
		      NAME(ctx, delays->peer));
	buffer_put(&finding->advice, runtime_advice(runtime_of_delay(late, &delays->worst), topic));
	detail_waits(finding, late->process);
}

void find_possibly_late_senders(const struct rule_ctx *ctx)
{
	for_each(rank, ctx->ranks, ctx->rank_count)
		for_each_pair(delays, rank, PAIR_MAYBE_LATE_SEND)
			check_delays(ctx, rank, delays, "had sent", ADVICE_LATE_SEND);
}

void find_possibly_late_receivers(const struct rule_ctx *ctx)
{
	for_each(rank, ctx->ranks, ctx->rank_count)
		for_each_pair(delays, rank, PAIR_MAYBE_LATE_RECV)
			check_delays(ctx, rank, delays, "had posted its receives",
				     ADVICE_LATE_RECV);
}
