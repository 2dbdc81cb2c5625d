/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The time that one rank's pauses cost another: late_sender, late_receiver, and no_progress that
 * came to an end. All ranks of a job pause, so only one that seldom waits itself is at fault.
 */

#include "config.h"

#include "analysis/doctor/rules/detail.h"
#include "analysis/doctor/rules/findings.h"
#include "analysis/doctor/rules/phrases.h"
#include "analysis/doctor/state/pauses.h"

FINDING_KIND(late_sender, "A rank paused before a send while the receiver was waiting for it.");
FINDING_KIND(late_receiver, "A rank posted its receives long after their messages were sent.");

/* Keeps these findings apart from those of the same kind that are about the job's end. */
#define VARIANT_LATENESS 1

/* One kind of a rank's delays, for the peer that they cost most. */
struct peer_delay {
	/* That peer's sum with the longest single delay, or NULL if there was no delay. */
	const struct pair_stats *worst;
	int64_t total_ns;
	uint64_t events;
	/* All peers that were delayed, including that one. */
	uint64_t peer_count;
};

/*
 * Returns how much of `time` counts. A delay within the clocks' error counts only as far as the
 * peer has waited longer than the late rank, which each side's own clock shows.
 */
static int64_t confirmed_ns(const struct rule_ctx *ctx, const struct rank_state *late,
			    const struct pair_stats *stats, int64_t time)
{
	const struct rank_state *peer = rank_of(ctx->state, stats->peer);
	int64_t extra_wait = peer ? peer->activity->waited_ns - late->activity->waited_ns : 0;

	return MAX(time - stats->uncertain_ns, MIN(time, extra_wait));
}

static struct peer_delay worst_delay(const struct rule_ctx *ctx, const struct rank_state *rank,
				     enum pair_kind kind)
{
	bool counts_short_ones = kind == PAIR_LONG_TRANSFER || pauses_regularly(rank);
	struct peer_delay worst = { 0 }, current = { 0 };
	uint64_t peer_count = 0;

	/* A peer may have two sums in a row, since startup has one of its own. */
	for_each_pair(stats, rank, kind) {
		int64_t time = confirmed_ns(ctx, rank, stats,
					    counts_short_ones ? stats->total_ns : stats->long_ns);

		if (time <= 0)
			continue;
		if (!current.worst || current.worst->peer != stats->peer) {
			current = (struct peer_delay){ .worst = stats };
			peer_count++;
		}
		if (stats->worst.duration > current.worst->worst.duration)
			current.worst = stats;
		current.total_ns += time;
		current.events += stats->events;
		if (current.total_ns > worst.total_ns)
			worst = current;
	}
	worst.peer_count = peer_count;
	return worst;
}

/* The rank's activity does not count its startup as a pause, so that is added if it delayed. */
static int64_t paused_ns(const struct rank_state *late, const struct peer_delay *delay)
{
	return late->activity->paused_ns +
	       (delay->worst->code == CODE_STARTUP ? delay->worst->total_ns : 0);
}

/*
 * Returns the finding with only its evidence written, or NULL. Without `may_be_problem` it is a
 * note at most.
 */
static struct finding *report(const struct rule_ctx *ctx, const struct rank_state *late,
			      const struct peer_delay *delay, int64_t cost, bool may_be_problem)
{
	const struct pair_event *longest = &delay->worst->worst;
	bool is_one_sided = delay->total_ns / FACTOR >= usual_wait_ns(late);
	bool is_straggler = findings_name_rank(ctx, &straggler_kind, late);
	struct finding draft = {
		.variant = VARIANT_LATENESS,
		.stage = is_straggler ? STAGE_SYMPTOM : STAGE_OF_RULE,
		.cause = CAUSE_APPLICATION,
		.is_problem = may_be_problem && is_one_sided && is_substantial(ctx, cost),
		.process = late->process,
		.peer = delay->worst->peer,
		.root = late->process,
		.time = longest->time,
		.cost = cost,
	};
	struct finding *finding;

	if (is_one_sided ? !is_noteworthy(ctx, delay->total_ns) :
			   !is_substantial(ctx, MIN(cost, delay->worst->long_ns)))
		return NULL;
	finding = findings_add(ctx, &draft);
	if (!finding)
		return NULL;
	buffer_format(&finding->evidence, "That was in %s, of up to %s",
		      COUNT(delay->events, "pause"), DURATION(longest->duration));
	if (delay->peer_count > 1)
		buffer_format(&finding->evidence, "; it held up %s too",
			      COUNT(delay->peer_count - 1, "other"));
	buffer_format(&finding->evidence, ". %s itself waited %s in all.", NAME(ctx, late->process),
		      DURATION(late->activity->waited_ns));
	return finding;
}

/* A coordinator waits for workers that all pause alike, and none of them is at fault. */
static bool pauses_more_than_others(const struct rule_ctx *ctx, const struct rank_state *late,
				    const struct peer_delay *delay)
{
	const struct pause_norm *norm = &ctx->state->pause_norm;

	return norm->rank_count < PEERS_MIN || !norm->paused_ns ||
	       is_substantial(ctx, paused_ns(late, delay) - norm->paused_ns);
}

static void check_sends(const struct rule_ctx *ctx, const struct rank_state *late)
{
	struct peer_delay delay = worst_delay(ctx, late, PAIR_LATE_SEND);
	const struct pair_event *longest;
	struct finding *finding;

	if (!delay.worst)
		return;
	finding = report(ctx, late, &delay, delay.total_ns,
			 pauses_more_than_others(ctx, late, &delay));
	if (!finding)
		return;
	buffer_format(&finding->summary, "%s waited %s for messages that %s had yet to send.",
		      NAME(ctx, finding->peer), DURATION(delay.total_ns), NAME(ctx, late->process));
	longest = &delay.worst->worst;
	buffer_put(&finding->advice,
		   runtime_advice(runtime_of_delay(late, longest), ADVICE_LATE_SEND));
	if (longest->detail == NO_MESSAGE)
		return detail_waits(finding, late->process);
	detail_command(finding, "messages", "--id ");
	buffer_decimal(&finding->arguments, longest->detail, 0);
}

/* A long transfer is the sender's fault only for as long as the sender did not poll. */
static void check_long_sends(const struct rule_ctx *ctx, const struct rank_state *late)
{
	struct peer_delay delay = worst_delay(ctx, late, PAIR_LONG_TRANSFER);
	struct peer_delay unpolled = worst_delay(ctx, late, PAIR_UNPOLLED_SEND);
	struct finding *finding;

	if (!delay.worst || !unpolled.worst)
		return;
	delay.total_ns = MIN(delay.total_ns, unpolled.total_ns);
	finding = report(ctx, late, &delay, delay.total_ns, true);
	if (!finding)
		return;
	buffer_format(&finding->summary,
		      "%s did not poll for %s, while %s waited for the rest of its long messages.",
		      NAME(ctx, late->process), DURATION(delay.total_ns), NAME(ctx, finding->peer));
	buffer_put(&finding->advice, runtime_advice(runtime_of(late->process), ADVICE_POLL));
	detail_messages(finding, "src", late->process, NULL);
}

/* An unreceived message costs its sender time only if the sender has nothing else to do. */
static int64_t cost_to_sender(const struct rule_ctx *ctx, const struct rank_state *late,
			      const struct peer_delay *delay)
{
	const struct rank_state *sender = rank_of(ctx->state, delay->worst->peer);
	int64_t lead;

	if (!sender)
		return 0;
	lead = MAX(sender->activity->waited_ns - late->activity->waited_ns,
		   paused_ns(late, delay) - sender->activity->paused_ns);
	return MAX(MIN(delay->total_ns, lead), 0);
}

/* `kind` is PAIR_LATE_RECV or PAIR_UNPOLLED_RECV. `omission` is what the rank did late. */
static void check_recvs(const struct rule_ctx *ctx, const struct rank_state *late,
			enum pair_kind kind, const char *omission, enum advice_topic topic)
{
	struct peer_delay delay = worst_delay(ctx, late, kind);
	struct finding *finding;

	if (!delay.worst)
		return;
	finding = report(ctx, late, &delay, cost_to_sender(ctx, late, &delay), true);
	if (!finding)
		return;
	buffer_format(&finding->summary, "Messages from %s waited %s for %s to %s.",
		      NAME(ctx, finding->peer), DURATION(delay.total_ns), NAME(ctx, late->process),
		      omission);
	buffer_put(&finding->advice,
		   runtime_advice(runtime_of_delay(late, &delay.worst->worst), topic));
	if (delay.worst->worst.detail == NO_MESSAGE)
		detail_waits(finding, late->process);
	else
		detail_messages(finding, "dst", late->process, NULL);
}

void find_late_senders(const struct rule_ctx *ctx)
{
	for_each(rank, ctx->ranks, ctx->rank_count)
		check_sends(ctx, rank);
}

void find_late_receivers(const struct rule_ctx *ctx)
{
	for_each(rank, ctx->ranks, ctx->rank_count)
		check_recvs(ctx, rank, PAIR_LATE_RECV, "post their receives", ADVICE_LATE_RECV);
}

void find_late_pollers(const struct rule_ctx *ctx)
{
	for_each(rank, ctx->ranks, ctx->rank_count) {
		check_long_sends(ctx, rank);
		check_recvs(ctx, rank, PAIR_UNPOLLED_RECV,
			    "poll, though their receives were posted", ADVICE_POLL);
	}
}
