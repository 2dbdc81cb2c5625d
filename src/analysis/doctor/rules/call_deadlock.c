/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* deadlock, where MPI calls wait for each other. */

#include "config.h"

#include "analysis/doctor/rules/call_findings.h"
#include "analysis/doctor/rules/detail.h"
#include "analysis/doctor/rules/findings.h"
#include "analysis/doctor/state/call_graph.h"
#include "analysis/doctor/state/call_messages.h"
#include "analysis/doctor/state/positions.h"

static const struct rank_state *next_in_cycle(const struct rank_state *member)
{
	return member->calls.edge->peer;
}

static const char *advice_on(const struct rank_state *root)
{
	const struct call_edge *edge = root->calls.edge;

	if (root->calls.nearest->calls.edge->kind == EDGE_COLLECTIVE)
		return site_sends(edge->part->site) ?
			       "find the receive or the collective that was skipped" :
			       "find the send or the collective that was skipped";
	if (site_sends(edge->part->site))
		return "use MPI_Sendrecv, or post the receives with MPI_Irecv before sending";
	return "have one of them send before it waits, or use MPI_Sendrecv";
}

static void write_lock(const struct rule_ctx *ctx, struct finding *finding,
		       const struct rank_state *root, const struct mpi_call *lock)
{
	buffer_format(&finding->summary, "%s has not released the lock that it took with %s.",
		      NAME(ctx, root->process), SITE(ctx, lock->site));
	buffer_put(&finding->advice, "unlock the window before waiting for other ranks");
	finding_set_site(ctx, finding, lock->site);
}

static void write_cycle(const struct rule_ctx *ctx, struct finding *finding,
			const struct rank_state *root, size_t length)
{
	const struct mpi_call *lock = root->calls.nearest->calls.edge->lock;
	const struct rank_state *member = root;

	for (size_t i = 0; i < MIN(length, EDGES_SHOWN); i++, member = next_in_cycle(member)) {
		buffer_put(&finding->evidence, i ? "; " : "");
		put_call_wait(ctx, member, &finding->evidence);
	}
	buffer_put(&finding->evidence, length > EDGES_SHOWN ? "; and so on round." : ".");
	if (root->calls.waiter_count >= length)
		buffer_format(&finding->evidence, " Behind them: %s.",
			      COUNT(root->calls.waiter_count + 1 - length, "more waiting rank"));
	detail_sites(finding, root->process);
	if (lock)
		return write_lock(ctx, finding, root, lock);
	if (length == 1)
		buffer_format(&finding->summary, "%s has waited for itself for %s.",
			      NAME(ctx, root->process), DURATION(finding->cost));
	else
		buffer_format(&finding->summary, "%zu ranks have waited for each other for %s.",
			      length, DURATION(finding->cost));
	buffer_put(&finding->advice, advice_on(root));
	finding_set_site(ctx, finding, root->position.call->site);
}

static void report_cycle(const struct rule_ctx *ctx, const struct rank_state *root, size_t cycles)
{
	struct finding draft = draft_for_root(ctx, root), *finding;
	const struct rank_state *member = root;
	size_t length = 0;

	do {
		draft.is_inferred |= member->position.may_compute || member->calls.edge->is_guessed;
		draft.cost = MIN(draft.cost, member->position.age);
		length++;
	} while ((member = next_in_cycle(member)) != root);
	draft.peer = next_in_cycle(root)->process;
	finding = findings_add(ctx, &draft);
	while ((member = next_in_cycle(member)) != root)
		findings_add_process(ctx, &draft, member->process);
	if (!finding)
		return;
	write_cycle(ctx, finding, root, length);
	if (cycles > 1)
		buffer_format(&finding->evidence, " There are %zu cycles of waiting.", cycles);
}

void find_cycles_of_calls(const struct rule_ctx *ctx)
{
	size_t cycles = 0;

	for_each(rank, ctx->ranks, ctx->rank_count)
		cycles += is_call_root(ctx->state, rank, ROOT_CYCLE);
	for_each(rank, ctx->ranks, ctx->rank_count)
		if (is_call_root(ctx->state, rank, ROOT_CYCLE) && !has_skipped_collective(rank))
			report_cycle(ctx, rank, cycles);
}

static void report_wildcard(const struct rule_ctx *ctx, const struct rank_state *root)
{
	struct finding draft = draft_for_root(ctx, root), *finding;

	draft.variant++;
	draft.is_inferred = true;
	finding = findings_add(ctx, &draft);
	if (!finding)
		return;
	buffer_format(&finding->summary, "%s has waited %s in %s for a message from any rank.",
		      NAME(ctx, root->process), DURATION(draft.cost),
		      SITE(ctx, root->position.call->site));
	buffer_put(&finding->evidence, "All other ranks wait too.");
	put_waiters(ctx, root, &finding->evidence);
	buffer_put(&finding->advice, "find who was to send it, and with which tag");
	finding_set_site(ctx, finding, root->position.call->site);
	detail_sites(finding, NULL);
}

void find_wildcards_without_sender(const struct rule_ctx *ctx)
{
	for_each(rank, ctx->ranks, ctx->rank_count)
		if (is_call_root(ctx->state, rank, ROOT_ANY_SOURCE))
			report_wildcard(ctx, rank);
}
