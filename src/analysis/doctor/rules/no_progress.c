/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * no_progress: EFA's provider moves data only while both sides poll, and one side has stopped.
 * chain_root.c and lateness.c report this kind too.
 */

#include "config.h"

#include "analysis/doctor/rules/detail.h"
#include "analysis/doctor/rules/findings.h"
#include "analysis/doctor/rules/phrases.h"

FINDING_KIND(no_progress, "A rank does not poll while a transfer needs it to.");

static bool waits_for(const struct rank_state *waiter, const struct rank_state *awaited)
{
	return waiter && waiter->is_waiting && waiter->chain.edge->peer == awaited;
}

/* Whether the job was given up while `other`, which may be NULL, had not stopped polling too. */
static bool is_only_one_stopped(const struct rank_state *stopped, const struct rank_state *other)
{
	return was_given_up(stopped) &&
	       (!other || other->polling != POLLING_STOPPED || other->has_finished);
}

/*
 * The work has been waiting for `stopped` from the time `since`. With `is_own_work`, that rank has
 * posted its side of it. Returns the finding with all but its evidence, or NULL.
 */
static struct finding *report(const struct rule_ctx *ctx, const struct rank_state *stopped,
			      const struct rank_state *other, bool is_own_work, int64_t since)
{
	bool is_fatal =
		waits_for(other, stopped) || (is_own_work && is_only_one_stopped(stopped, other));
	int64_t begin = MAX(last_active_time(stopped), since);
	struct finding draft = {
		.stage = is_own_work ? STAGE_NOT_POLLING_FOR_SELF : STAGE_OF_RULE,
		.cause = CAUSE_APPLICATION,
		.is_fatal = is_fatal,
		.process = stopped->process,
		.peer = rank_process(other),
		.root = stopped->process,
		.time = begin,
		.cost = stopped->end_time - begin,
		.priority = stopped->chain.waiter_count,
		.explains_process = is_fatal,
	};
	struct finding *finding;

	if (draft.cost < ctx->state->stuck_ns || (!is_fatal && !is_own_work))
		return NULL;
	finding = findings_add(ctx, &draft);
	if (!finding)
		return NULL;
	buffer_format(&finding->summary, "%s %s, while work waits for it",
		      NAME(ctx, stopped->process), STATE(ctx, stopped));
	if (stopped->chain.waiter_count)
		buffer_format(&finding->summary, " and it holds up %s",
			      COUNT(stopped->chain.waiter_count, "other"));
	buffer_char(&finding->summary, '.');
	buffer_format(&finding->advice, "%s; if it only computes, %s", advice_to_look(stopped),
		      runtime_advice(runtime_of_waiters(stopped), ADVICE_POLL));
	detail_pending(ctx, finding, NULL);
	return finding;
}

static void check_message(const struct rule_ctx *ctx, const struct unreceived *unreceived)
{
	bool is_receiver = unreceived->not_polling == unreceived->receiver;
	struct finding *finding;

	/* Where there are credits, the flows show whether anybody waits for the message. */
	if (!unreceived->not_polling || (unreceived->not_polling->flows.incoming &&
					 endpoint_runtime(unreceived->msg->dst)->credits))
		return;
	finding = report(ctx, unreceived->not_polling,
			 is_receiver ? unreceived->sender : unreceived->receiver,
			 has_matching_recv(unreceived), unreceived->time);
	if (finding && is_receiver)
		buffer_format(&finding->evidence,
			      "%s sent it %s, for which it has posted %s receive.",
			      NAME(ctx, finding->peer), MESSAGE(unreceived),
			      has_matching_recv(unreceived) ? "a" : "no");
	else if (finding)
		buffer_format(&finding->evidence,
			      "It began to send %s to %s, which waits for the rest.",
			      MESSAGE(unreceived), NAME(ctx, finding->peer));
}

static bool has_long_send_to(const struct rank_state *sender, const struct rank_state *receiver)
{
	for_each(edge, sender->edges, sender->edge_count)
		if (edge->op->kind == OP_SEND && edge->peer == receiver &&
		    edge->op->bytes > LONG_MESSAGE)
			return true;
	return false;
}

/* Whether the edge's peer would only have to poll, in a case that check_message() does not see. */
static bool needs_peer_to_poll(const struct rule_ctx *ctx, const struct wait_edge *edge)
{
	/* On efa-direct and DGRAM, the NIC completes an operation by itself. */
	if (edge->flow || edge->peer->flows.incoming ||
	    (edge->op->endpoint->is_direct && !edge->is_spin))
		return false;
	/* Spins, reads, writes and atomics leave no unreceived message. */
	if (edge->is_spin || edge->op->kind > OP_RECV)
		return true;
	if (evidence_has(ctx->evidence, EVIDENCE_MESSAGES))
		return false;
	return edge->op->kind == OP_SEND || has_long_send_to(edge->peer, edge->owner);
}

static void check_wait(const struct rule_ctx *ctx, const struct wait_edge *edge)
{
	struct finding *finding;

	if (!edge->peer || edge->peer->polling != POLLING_STOPPED || !needs_peer_to_poll(ctx, edge))
		return;
	finding = report(ctx, edge->peer, edge->owner, false, edge->op->begin);
	if (!finding)
		return;
	buffer_format(&finding->evidence, "%s waits for %s.", NAME(ctx, edge->owner->process),
		      WAIT(ctx, edge));
	if (edge->is_spin)
		detail_events(ctx, finding, "wait_busy", "count_busy");
}

void find_unpolled_work(const struct rule_ctx *ctx)
{
	for_each(rank, ctx->ranks, ctx->rank_count) {
		for_each(queue, rank->unreceived, rank->unreceived_count) {
			for_each(unreceived, queue->in_transit, queue->in_transit_count)
				check_message(ctx, unreceived);
			for_each(unreceived, queue->unmatched, queue->unmatched_count)
				check_message(ctx, unreceived);
		}
		if (rank->is_waiting)
			check_wait(ctx, rank->chain.edge);
	}
}
