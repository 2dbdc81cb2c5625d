/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* unfinished_op: the symptom of every hang. It says where the rank's chain of waiting ends. */

#include "config.h"

#include "analysis/doctor/rules/detail.h"
#include "analysis/doctor/rules/findings.h"
#include "analysis/doctor/rules/phrases.h"

FINDING_KIND(unfinished_op, "A rank waits for an operation that does not complete.");

/* Says where the chain of a waiting rank ends. */
static void put_root(const struct rule_ctx *ctx, const struct rank_state *rank, struct buffer *out)
{
	const struct wait_chain *chain = &rank->chain;
	const struct rank_state *root = chain->root;

	if (root->chain.is_in_cycle) {
		buffer_format(out, "It %s a cycle of waiting, with %s.",
			      chain->is_in_cycle ? "is in" : "waits behind",
			      NAME(ctx, root == rank ? chain->edge->peer->process : root->process));
		return;
	}
	if (root == rank) {
		buffer_put(out, "The trace does not show who was to act.");
		return;
	}
	if (chain->edge->is_peer_guessed)
		buffer_put(out, "Probably ");
	if (chain->depth > 1 || chain->edge->is_peer_guessed) {
		put_chain(ctx, rank, out);
		buffer_put(out, ", which");
	} else {
		buffer_put(out, NAME(ctx, root->process));
	}
	if (root->is_waiting)
		buffer_format(out, " waits for %s.", WAIT(ctx, root->chain.edge));
	else
		buffer_format(out, " %s.", STATE(ctx, root));
}

static void put_evidence(const struct rule_ctx *ctx, const struct rank_state *rank,
			 struct buffer *out)
{
	if (rank->is_waiting)
		put_root(ctx, rank, out);
	else
		buffer_format(out, "%s %s.", NAME(ctx, rank->process), STATE(ctx, rank));
	if (rank->pending_count > 1)
		buffer_format(out, " %s has %s%zu operations pending.", NAME(ctx, rank->process),
			      rank->is_edge_count_lower_bound ? "at least " : "",
			      rank->pending_count);
}

static void put_advice(const struct rule_ctx *ctx, const struct rank_state *rank,
		       struct buffer *out)
{
	const struct rank_state *root = rank->chain.root;

	if (!rank->is_waiting && !rank->near_miss)
		buffer_format(out, "if this is a hang, it is outside libfabric: %s",
			      advice_to_look(rank));
	else if (rank->near_miss || rank->stop_cause || root->chain.is_in_cycle ||
		 findings_explain_rank(ctx, root))
		buffer_put(out, "mend the cause that is named before this");
	else
		put_advice_on_root(root, out);
}

static bool has_known_root(const struct rank_state *rank)
{
	return rank->is_waiting && (rank->chain.root != rank || rank->chain.is_in_cycle);
}

static enum fault_cause cause_of(const struct rank_state *rank)
{
	if (rank->stop_cause || rank->chain.root->stop_cause)
		return rank->stop_cause ?: rank->chain.root->stop_cause;
	return has_known_root(rank) || rank->near_miss ? CAUSE_APPLICATION : CAUSE_UNKNOWN;
}

/* The best example is the rank nearest to the cause, and of those the lowest. */
static int64_t priority_of(const struct rule_ctx *ctx, const struct rank_state *rank)
{
	int64_t distance = rank->near_miss ? 0 : 1 + rank->chain.depth;

	return -distance * (int64_t)ctx->rank_count - (rank - ctx->ranks);
}

static void report(const struct rule_ctx *ctx, const struct wait_edge *edge, bool is_fatal)
{
	const struct rank_state *rank = edge->owner;
	int64_t cost = rank->is_waiting ? rank->idle_ns : edge_age(edge);
	struct finding draft = {
		.cause = cause_of(rank),
		.is_fatal = is_fatal,
		.is_inferred = rank->polling == POLLING_UNKNOWN || edge->is_preposted ||
			       (edge->flow && !edge->flow->is_certain),
		.process = rank->process,
		.peer = rank_process(edge->peer),
		.root = has_known_root(rank) ? rank->chain.root->process : NULL,
		.nic = edge->flow ? NULL : edge->op->endpoint->domain->nic,
		.time = edge->op->begin,
		.cost = is_fatal ? cost : NO_COST,
		.priority = priority_of(ctx, rank),
	};
	struct finding *finding = findings_add(ctx, &draft);

	if (!finding)
		return;
	buffer_format(&finding->summary, "%s has %s %s for %s.", NAME(ctx, rank->process),
		      rank->is_waiting ? "waited" : "had an operation pending",
		      DURATION(edge_age(edge)), WAIT(ctx, edge));
	put_evidence(ctx, rank, &finding->evidence);
	put_advice(ctx, rank, &finding->advice);
	detail_wait(ctx, finding, edge, rank->process);
}

/* A spin is left to the rule for backpressure. */
void find_stuck_waits(const struct rule_ctx *ctx)
{
	for_each(rank, ctx->ranks, ctx->rank_count)
		if (rank->near_miss || (rank->is_waiting && !rank->chain.edge->is_spin &&
					!rank->chain.root->flows.has_precedent))
			report(ctx, rank->near_miss ?: rank->chain.edge, true);
}

static bool has_abandoned_op(const struct rule_ctx *ctx, const struct rank_state *rank)
{
	return rank->edge_count && !rank->edges->is_preposted && !rank->edges->flow &&
	       !rank->has_finished && rank->polling != POLLING_ACTIVE &&
	       edge_age(rank->edges) >= ctx->state->stuck_ns;
}

/* An operation that nobody polls for is only a note, unless nothing else explains a stall. */
void find_abandoned_ops(const struct rule_ctx *ctx)
{
	if (findings_have_fatal(ctx))
		return;
	for_each(rank, ctx->ranks, ctx->rank_count)
		if (has_abandoned_op(ctx, rank))
			report(ctx, rank->edges, rank->process->host->has_stalled);
}
