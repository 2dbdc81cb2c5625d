/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* collective_mismatch: the members of a communicator disagree on its next collective. */

#include "config.h"

#include "analysis/call_totals.h"
#include "analysis/doctor/rules/call_findings.h"
#include "analysis/doctor/rules/detail.h"
#include "analysis/doctor/rules/findings.h"
#include "analysis/doctor/state/call_graph.h"
#include "analysis/doctor/state/mismatches.h"
#include "analysis/doctor/state/positions.h"

FINDING_KIND(collective_mismatch,
	     "A rank skipped a collective, called another one, or gave another root.");

#define ADVICE_SAME_COLLECTIVES "have all members call the same collectives, in the same order"

static void put_variant(const struct rule_ctx *ctx, const struct collective_variant *variant,
			bool with_root, struct buffer *out)
{
	buffer_put(out, NAME(ctx, variant->site->process));
	if (variant->rank_count > 1)
		buffer_format(out, " and %s", COUNT(variant->rank_count - 1, "other"));
	buffer_format(out, " called %s", SITE(ctx, variant->site));
	if (with_root)
		buffer_format(out, " with rank %d as its root", variant->root);
}

static uint64_t calls_begun(const struct rule_ctx *ctx, const struct mpi_site *site)
{
	const struct mpi_call *open = rank_of(ctx->state, site->process)->position.call;

	return site->count + (open && open->site == site);
}

/* Ranks that call one collective in a loop notice that one has skipped it only after the loop. */
static void put_counts(const struct rule_ctx *ctx, const struct rank_state *minority,
		       const struct mpi_site *majority, struct buffer *out)
{
	const struct mpi_process *mpi = mpi_process_of(mpi_of(ctx->state), minority->process);
	const struct code_location *location = site_location(ctx->evidence->model, majority);

	for_each(site, mpi->sites, mpi->site_count)
		if ((*site)->name == majority->name && location->binary &&
		    site_location(ctx->evidence->model, *site) == location && (*site)->has_totals &&
		    calls_begun(ctx, *site) < calls_begun(ctx, majority))
			buffer_format(out, " %s has made that call of %s %s, and %s %" PRIu64 ".",
				      NAME(ctx, minority->process), majority->name,
				      COUNT(calls_begun(ctx, *site), "time"),
				      NAME(ctx, majority->process), calls_begun(ctx, majority));
}

static void write_mismatch(const struct rule_ctx *ctx, struct finding *finding,
			   const struct mpi_comm *comm, const struct rank_state *rank)
{
	const struct collective_variant *minority = minority_variant(comm->mismatch);
	const struct collective_variant *majority = majority_variant(comm->mismatch);
	bool is_same_call = minority->site->name == majority->site->name;

	put_variant(ctx, minority, is_same_call, &finding->summary);
	buffer_put(&finding->summary, ", where ");
	put_variant(ctx, majority, is_same_call, &finding->summary);
	buffer_char(&finding->summary, '.');
	buffer_format(&finding->evidence, "That was collective number %" PRIu64 " on %s.",
		      comm->mismatch->number, comm_phrase(ctx, comm->id).text);
	put_counts(ctx, rank, majority->site, &finding->evidence);
	if (!finding->process)
		buffer_put(&finding->evidence, " The trace does not show which side is wrong.");
	if (!finding->is_fatal)
		buffer_put(&finding->evidence, " The job went on, but its results may be wrong.");
	if (is_same_call)
		buffer_put(&finding->advice, "give the same root on all members");
	else if (minority->site->kind == EFA_TP_MPI_FINALIZE)
		buffer_put(&finding->advice, "find why it left its work early, or skipped a call");
	else
		buffer_put(&finding->advice, ADVICE_SAME_COLLECTIVES);
	finding_set_site(ctx, finding, minority->site);
	detail_sites(finding, NULL);
}

void find_different_collectives(const struct rule_ctx *ctx)
{
	const struct mpi_comm *comm = find_first_mismatch(ctx->state);
	const struct collective_variant *minority, *majority;
	const struct rank_state *rank;
	struct finding draft, *finding;

	if (!comm)
		return;
	minority = minority_variant(comm->mismatch);
	majority = majority_variant(comm->mismatch);
	rank = rank_of(ctx->state, minority->site->process);
	draft = draft_for_root(ctx, rank);
	draft.peer = majority->site->process;
	draft.time = comm->mismatch->time;
	draft.is_problem = true;
	draft.is_inferred = false;
	draft.is_fatal = rank->position.call || rank->calls.waiter_count ||
			 (rank->has_left && !rank->has_finished);
	if (!rank->position.call && !rank->calls.waiter_count)
		draft.cost = NO_COST;
	if (minority->rank_count == majority->rank_count &&
	    minority->site->kind != EFA_TP_MPI_FINALIZE)
		draft.process = draft.root = NULL;
	finding = findings_add(ctx, &draft);
	if (finding)
		write_mismatch(ctx, finding, comm, rank);
}

static void report_skipped(const struct rule_ctx *ctx, const struct rank_state *root)
{
	const struct rank_state *waiter = root->calls.nearest;
	const struct mpi_call *skipped = waiter->calls.edge->part, *own = root->calls.edge->part;
	struct finding draft = draft_for_root(ctx, root), *finding;

	draft.variant++;
	draft.is_inferred |= waiter->calls.edge->absent_count == root->calls.edge->absent_count;
	if (root->calls.is_tied)
		draft.process = draft.root = NULL;
	finding = findings_add(ctx, &draft);
	if (!finding)
		return;
	buffer_format(&finding->summary, "%s is in %s, and has not called %s, in which %s waits.",
		      NAME(ctx, root->process), SITE(ctx, own->site), SITE(ctx, skipped->site),
		      NAME(ctx, waiter->process));
	buffer_format(&finding->evidence, "The first is on %s, and waits for %s. ",
		      comm_phrase(ctx, own->args.comm).text,
		      call_wait_phrase(ctx, root->calls.edge).text);
	buffer_format(&finding->evidence, "The second is on %s.",
		      comm_phrase(ctx, skipped->args.comm).text);
	buffer_put(&finding->advice, ADVICE_SAME_COLLECTIVES ", also across communicators");
	finding_set_site(ctx, finding, own->site);
	detail_sites(finding, NULL);
}

void find_skipped_collectives(const struct rule_ctx *ctx)
{
	for_each(rank, ctx->ranks, ctx->rank_count)
		if (is_call_root(ctx->state, rank, ROOT_CYCLE) && has_skipped_collective(rank))
			report_skipped(ctx, rank);
}
