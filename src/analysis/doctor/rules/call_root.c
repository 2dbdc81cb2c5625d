/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The rank at the end of a chain of MPI calls: unmatched_message, rank_exited and no_progress. */

#include "config.h"

#include "analysis/doctor/rules/call_findings.h"
#include "analysis/doctor/rules/detail.h"
#include "analysis/doctor/rules/findings.h"
#include "analysis/doctor/state/call_graph.h"
#include "analysis/doctor/state/call_messages.h"
#include "analysis/doctor/state/positions.h"

static void report_missed_send(const struct rule_ctx *ctx, const struct rank_state *root)
{
	const struct mpi_call *call = root->calls.missed_recv;
	const struct mpi_site *site = root->calls.missed_send;
	struct envelope recv = envelope_of(call->site, &call->args, false);
	struct envelope send = envelope_of(site, missed_send_args(ctx->state, site), true);
	struct finding draft = draft_for_root(ctx, root), *finding;

	draft.peer = site->process;
	draft.is_inferred = !root->near_miss;
	finding = findings_add(ctx, &draft);
	if (!finding)
		return;
	buffer_format(&finding->summary, "%s has waited %s for %s from ", NAME(ctx, root->process),
		      DURATION(draft.cost), mpi_tag_phrase(recv.tag).text);
	buffer_format(&finding->summary,
		      recv.source == EFA_TP_MPI_ANY ? "any rank, but %s sent %s%s." :
						      "%s, which sent %s%s.",
		      NAME(ctx, site->process), mpi_tag_phrase(send.tag).text,
		      send.comm != recv.comm ? " on another communicator" : "");
	buffer_format(&finding->evidence, "The receive is %s, and the send is %s.",
		      SITE(ctx, call->site), SITE(ctx, site));
	if (send.comm != recv.comm)
		buffer_format(&finding->evidence, " The receive is on %s, and the send on %s.",
			      comm_phrase(ctx, recv.comm).text, comm_phrase(ctx, send.comm).text);
	buffer_put(&finding->advice, runtime_advice(runtime_of(root->process), ADVICE_NEAR_MISS));
	finding_set_site(ctx, finding, call->site);
	detail_sites(finding, NULL);
}

void find_missed_sends(const struct rule_ctx *ctx)
{
	for_each(rank, ctx->ranks, ctx->rank_count)
		if (is_call_root(ctx->state, rank, ROOT_NEAR_MISS))
			report_missed_send(ctx, rank);
}

static void report_finalize(const struct rule_ctx *ctx, const struct rank_state *root)
{
	struct finding draft = draft_for_root(ctx, root), *finding = findings_add(ctx, &draft);

	if (!finding)
		return;
	buffer_format(&finding->summary, "%s has called %s, while others still need it.",
		      NAME(ctx, root->process), SITE(ctx, root->position.call->site));
	put_waiters(ctx, root, &finding->evidence);
	buffer_put(&finding->advice,
		   "find why it left its work early, or why the others expect more");
	finding_set_site(ctx, finding, root->position.call->site);
	detail_sites(finding, NULL);
}

void find_early_finalizes(const struct rule_ctx *ctx)
{
	for_each(rank, ctx->ranks, ctx->rank_count)
		if (is_call_root(ctx->state, rank, ROOT_FINALIZED) && rank->calls.nearest)
			report_finalize(ctx, rank);
}

static void report_outside(const struct rule_ctx *ctx, const struct rank_state *root)
{
	const struct call_edge *edge = root->calls.nearest->calls.edge;
	struct place place = place_of_rank(ctx->state, root);
	struct finding draft = draft_for_root(ctx, root), *finding;

	draft.is_inferred |= edge->is_guessed;
	finding = findings_add(ctx, &draft);
	if (!finding)
		return;
	buffer_format(&finding->summary, "%s has been outside MPI for %s", NAME(ctx, root->process),
		      DURATION(root->position.age));
	buffer_put(&finding->summary, place.frame_count ? ", in " : "");
	put_place(&place, &finding->summary);
	buffer_char(&finding->summary, '.');
	if (root->position.returned)
		buffer_format(&finding->evidence, "Its latest call was %s.",
			      SITE(ctx, root->position.returned->site));
	put_waiters(ctx, root, &finding->evidence);
	buffer_put(&finding->advice, place.frame_count ?
					     "find why it does not get past that place" :
					     advice_to_look(root));
	finding_set_place(ctx, finding, &place);
	if (root->position.stack)
		detail_query(finding, "tid, time_ns, depth, function, file, line FROM stacks", NULL,
			     root->process);
	else
		detail_sites(finding, root->process);
}

void find_ranks_outside_mpi(const struct rule_ctx *ctx)
{
	for_each(rank, ctx->ranks, ctx->rank_count)
		if (is_call_root(ctx->state, rank, ROOT_OUTSIDE))
			report_outside(ctx, rank);
}
