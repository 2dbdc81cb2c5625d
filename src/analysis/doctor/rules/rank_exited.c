/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* rank_exited: the first rank to leave while others still needed it. */

#include "config.h"

#include <signal.h>
#include <stdlib.h>

#include "analysis/doctor/rules/detail.h"
#include "analysis/doctor/rules/findings.h"
#include "analysis/doctor/rules/phrases.h"
#include "analysis/doctor/state/final_state.h"

FINDING_KIND(rank_exited, "A rank ended or closed its endpoints while others still needed it.");

/* Who still needed a rank that has left. */
struct dependents {
	/* The number of ranks that waited for it. */
	size_t waiter_count;
	/* The first such wait, or NULL. */
	const struct wait_edge *edge;
	/* The latest rank in `waiter_count`, so that none counts twice. */
	const struct rank_state *latest_waiter;
	/* Operations or packets that were sent to it and failed, or NULL. */
	const struct pair_stats *failures;
};

static bool is_needed(const struct dependents *dependents)
{
	return dependents->edge || dependents->failures;
}

/* The ranks of a job that hangs are ended one after another, which is not why it hung. */
static bool was_stuck_before(const struct job_state *state, const struct flow_wait *wait,
			     const struct rank_state *gone)
{
	return !gone->has_finished &&
	       gone->end_time - wait->flow->since >=
		       MAX(state->stuck_ns, wait->waiter->end_time - gone->end_time);
}

static bool waits_for_exited_peer(const struct job_state *state, const struct wait_edge *edge)
{
	const struct rank_state *waiter = edge->owner, *gone = edge->peer;

	if (!gone || gone == waiter || !gone->has_left || !has_outlived(state, waiter, gone))
		return false;
	/* A rank that gave up a wait of its own is not why others were waiting already. */
	if (gone->is_waiting &&
	    edge->op->begin <= gone->end_time + host_clock_error(state, waiter->process->host,
								 gone->process->host,
								 gone->end_time))
		return false;
	if (edge->flow && was_stuck_before(state, edge->flow, gone))
		return false;
	if (gone->has_finished)
		return waiter->is_waiting && !edge->is_preposted;
	return waiter->is_waiting || !waiter->has_finished;
}

static bool failed_for_exit(const struct job_state *state, const struct pair_stats *failures,
			    const struct rank_state *gone)
{
	int64_t time = failures->worst.time;

	if (!failures->has_app_traffic || !gone || !gone->has_left ||
	    is_teardown_error(state, failures, gone) ||
	    !vendor_error_of(failures->code)->may_mean_exit)
		return false;
	/* The recorder notices a death some time after it. */
	return gone->end_time - time <
	       (!gone->has_finished && last_active_time(gone) <= time ? STUCK_NS : BRIEF_NS);
}

/* A failure shows that the rank was gone by then, whenever its exit was noticed. */
static int64_t left_by(const struct rank_state *gone, const struct dependents *dependents)
{
	return dependents->failures ? MIN(gone->end_time, dependents->failures->worst.time) :
				      gone->end_time;
}

/* Adds the rank to the dependents of each peer that it still needed. `all` is in rank order. */
static void add_dependent(const struct rule_ctx *ctx, const struct rank_state *rank,
			  struct dependents *all)
{
	static const enum pair_kind kinds[] = { PAIR_OP_FAILED, PAIR_PACKET_FAILED };

	for_each(edge, rank->edges, rank->edge_count) {
		struct dependents *dependents = waits_for_exited_peer(ctx->state, edge) ?
							&all[edge->peer - ctx->ranks] :
							NULL;

		if (!dependents || dependents->latest_waiter == rank)
			continue;
		dependents->waiter_count++;
		dependents->latest_waiter = rank;
		dependents->edge = dependents->edge ?: edge;
	}
	for_each(kind, kinds, COUNT_OF(kinds)) {
		for_each_pair(failures, rank, *kind) {
			const struct rank_state *peer = rank_of(ctx->state, failures->peer);

			if (failed_for_exit(ctx->state, failures, peer))
				all[peer - ctx->ranks].failures = failures;
		}
	}
}

static enum finding_stage stage_of(const struct rank_state *gone)
{
	if (gone->is_waiting)
		return STAGE_SYMPTOM;
	return gone->has_finished || gone->stop_cause ? STAGE_EXIT : STAGE_OF_RULE;
}

static const char *advice_on(const struct rank_state *gone)
{
	if (gone->has_vanished)
		return "see whether the host went down or was reclaimed";
	if (gone->has_finished)
		return "find why it left early; finish all transfers, and meet the others, before closing";
	if (gone->process->exit.has_status && gone->process->exit.signal != SIGKILL)
		return "read its own output, or its core dump";
	return "read its own output, and dmesg on its host for the out-of-memory killer";
}

static void write_sentences(const struct rule_ctx *ctx, struct finding *finding,
			    const struct rank_state *gone, const struct dependents *dependents)
{
	const struct pair_stats *failures = dependents->failures;
	const struct process *process = gone->process;

	buffer_format(&finding->summary, "%s %s", NAME(ctx, process), exit_phrase(gone).text);
	if (dependents->edge) {
		buffer_format(&finding->summary, " while %s waited for it.",
			      dependents->waiter_count > 1 ?
				      COUNT(dependents->waiter_count, "other") :
				      NAME(ctx, finding->peer));
		buffer_format(&finding->evidence, "When last seen, %s later, %s waited for %s.",
			      DURATION(finding->cost), NAME(ctx, finding->peer),
			      WAIT(ctx, dependents->edge));
	} else if (failures) {
		buffer_format(&finding->summary, " while %s still sent to it.",
			      NAME(ctx, finding->peer));
		buffer_format(&finding->evidence, "%s failed with vendor code %d: %s.",
			      COUNT(failures->count, "request"), failures->code,
			      vendor_error_of(failures->code)->description);
	} else {
		buffer_char(&finding->summary, '.');
		buffer_format(&finding->evidence,
			      "It had made %s%s. No other is seen to wait for it.",
			      process->host->limit_time ? "at least " : "",
			      COUNT(MAX(gone->activity->calls, process->counted_recvs), "call"));
	}
	if (gone->chain.waiter_count > dependents->waiter_count)
		buffer_format(&finding->evidence, " In all, it holds up %s.",
			      COUNT(gone->chain.waiter_count, "other"));
}

static void report(const struct rule_ctx *ctx, const struct rank_state *gone,
		   const struct dependents *dependents)
{
	const struct wait_edge *edge = dependents->edge;
	struct finding draft = {
		.stage = stage_of(gone),
		.cause = gone->stop_cause ?: CAUSE_APPLICATION,
		.is_fatal =
			is_needed(dependents) || gone->has_crashed || gone->process->exit.is_abrupt,
		.is_inferred = gone->has_vanished || (edge && edge->is_peer_guessed),
		.process = gone->process,
		.root = gone->process,
		.time = gone->end_time,
		.cost = edge ? edge->owner->end_time - gone->end_time : NO_COST,
		.priority = -left_by(gone, dependents),
		.explains_process = true,
	};
	struct finding *finding;

	if (gone->has_vanished)
		draft.cause = CAUSE_ENVIRONMENT;
	if (edge)
		draft.peer = edge->owner->process;
	else if (dependents->failures)
		draft.peer = dependents->failures->process;
	finding = findings_add(ctx, &draft);
	if (!finding)
		return;
	write_sentences(ctx, finding, gone, dependents);
	buffer_put(&finding->advice, advice_on(gone));
	detail_pending_and_exits(ctx, finding);
}

/* Such a death is reported even if nobody is seen to need the rank. */
static bool is_unexplained_death(const struct rule_ctx *ctx, const struct rank_state *rank)
{
	const struct flow_wait *wait = rank->flows.incoming;
	bool had_hung = wait && wait->is_accepted && was_stuck_before(ctx->state, wait, rank);

	return !rank->stop_cause && ((rank == ctx->state->first_dead && !had_hung) ||
				     (rank->has_crashed && rank->process->exit.signal != SIGKILL));
}

/* Ranks that left later were probably ended by the launcher, or by errors of their own. */
void find_exited_ranks(const struct rule_ctx *ctx)
{
	struct dependents *all = memory_zalloc(ctx->rank_count + 1, sizeof(*all));
	int64_t first_exit = TIME_MAX;

	for_each(rank, ctx->ranks, ctx->rank_count)
		add_dependent(ctx, rank, all);
	for (size_t i = 0; i < ctx->rank_count; i++)
		if (is_needed(&all[i]))
			first_exit = MIN(first_exit, left_by(&ctx->ranks[i], &all[i]));
	for (size_t i = 0; i < ctx->rank_count; i++)
		if ((is_needed(&all[i]) || is_unexplained_death(ctx, &ctx->ranks[i])) &&
		    left_by(&ctx->ranks[i], &all[i]) - first_exit < BRIEF_NS)
			report(ctx, &ctx->ranks[i], &all[i]);
	free(all);
}
