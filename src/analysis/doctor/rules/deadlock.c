/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* deadlock: a cycle in the wait-for graph. The finding is about the cycle's lowest rank. */

#include "config.h"

#include "analysis/doctor/rules/detail.h"
#include "analysis/doctor/rules/findings.h"
#include "analysis/doctor/rules/phrases.h"

FINDING_KIND(deadlock, "Ranks wait for each other in a cycle.");

static const struct rank_state *next_in_cycle(const struct rank_state *member)
{
	return member->chain.edge->peer;
}

static bool is_lowest_of_cycle(const struct rank_state *rank)
{
	return rank->chain.is_in_cycle && rank->chain.root == rank;
}

static size_t count_cycles(const struct rule_ctx *ctx)
{
	size_t count = 0;

	for_each(rank, ctx->ranks, ctx->rank_count)
		count += is_lowest_of_cycle(rank);
	return count;
}

/* Whether the member waits for an ordinary message from a peer that has entered a collective. */
static bool has_missed_send(const struct rank_state *member)
{
	const struct wait_edge *edge = member->chain.edge;

	return !edge->is_peer_guessed && edge->op->kind == OP_RECV && !op_awaits_ack(edge->op) &&
	       !is_in_collective(member) && is_in_collective(edge->peer);
}

static void write_advice(const struct rule_ctx *ctx, struct finding *finding,
			 const struct rank_state *lowest)
{
	const struct rank_state *member = lowest;
	bool are_all_guessed = true;

	do {
		are_all_guessed &= member->chain.edge->is_peer_guessed;
		if (!has_missed_send(member))
			continue;
		buffer_format(&finding->evidence,
			      " %s entered its collective without sending what %s waits for.",
			      NAME(ctx, next_in_cycle(member)->process),
			      NAME(ctx, member->process));
		buffer_put(
			&finding->advice,
			"find the send that was skipped, or that has another destination or tag");
		return;
	} while ((member = next_in_cycle(member)) != lowest);
	if (are_all_guessed)
		buffer_put(&finding->advice, "find who was to send first; if they compute between "
					     "their polls, this may be no hang");
	else
		buffer_put(&finding->advice,
			   runtime_advice(runtime_of_waiters(lowest), ADVICE_DEADLOCK));
}

static void write_sentences(const struct rule_ctx *ctx, struct finding *finding,
			    const struct rank_state *lowest, size_t length)
{
	const struct rank_state *member = lowest;
	size_t cycles = count_cycles(ctx);

	if (length == 1)
		buffer_format(&finding->summary, "%s has waited for itself for %s.",
			      NAME(ctx, lowest->process), DURATION(finding->cost));
	else
		buffer_format(&finding->summary, "%zu %s have waited for each other for %s.",
			      length, lowest->process->rank >= 0 ? "ranks" : "processes",
			      DURATION(finding->cost));
	for (size_t i = 0; i < MIN(length, EDGES_SHOWN); i++, member = next_in_cycle(member))
		buffer_format(&finding->evidence, "%s%s waits for %s", i ? "; " : "",
			      NAME(ctx, member->process), WAIT(ctx, member->chain.edge));
	buffer_put(&finding->evidence, length > EDGES_SHOWN ? "; and so on round." : ".");
	if (lowest->chain.waiter_count)
		buffer_format(&finding->evidence, " Behind them: %s.",
			      COUNT(lowest->chain.waiter_count, "more waiting process"));
	if (cycles > 1)
		buffer_format(&finding->evidence, " There are %zu cycles of waiting.", cycles);
}

static void check_cycle(const struct rule_ctx *ctx, const struct rank_state *lowest)
{
	struct finding draft = {
		.cause = CAUSE_APPLICATION,
		.is_fatal = true,
		/* Without single messages, one of them may have arrived and matched no receive. */
		.is_inferred = !evidence_has(ctx->evidence, EVIDENCE_MESSAGES),
		.process = lowest->process,
		.peer = next_in_cycle(lowest)->process,
		.root = lowest->process,
		.cost = TIME_MAX,
		.priority = -(lowest - ctx->ranks),
	};
	const struct rank_state *member = lowest;
	struct finding *finding;
	size_t length = 0;

	do {
		/* If something else has stopped a member, the cycle only follows from that. */
		if (member->stop_cause || member->chain.edge->is_preposted)
			return;
		draft.is_inferred |=
			member->chain.edge->is_peer_guessed || member->polling == POLLING_UNKNOWN;
		draft.cost = MIN(draft.cost, member->idle_ns);
		draft.time = MAX(draft.time, member->activity->last_op);
		length++;
	} while ((member = next_in_cycle(member)) != lowest);
	finding = findings_add(ctx, &draft);
	while ((member = next_in_cycle(member)) != lowest)
		findings_add_process(ctx, &draft, member->process);
	if (!finding)
		return;
	write_sentences(ctx, finding, lowest, length);
	write_advice(ctx, finding, lowest);
	detail_wait(ctx, finding, lowest->chain.edge, NULL);
}

void find_deadlocks(const struct rule_ctx *ctx)
{
	for_each(rank, ctx->ranks, ctx->rank_count)
		if (is_lowest_of_cycle(rank))
			check_cycle(ctx, rank);
}
