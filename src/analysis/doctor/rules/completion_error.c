/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * completion_error: an operation failed, or libfabric refused a call. An operation that failed
 * because its receiver was not ready gets the same words, as an rnr_storm.
 */

#include "config.h"

#include <rdma/fi_errno.h>

#include "analysis/doctor/rules/detail.h"
#include "analysis/doctor/rules/findings.h"
#include "analysis/doctor/rules/phrases.h"

FINDING_KIND(completion_error, "An operation completed in error, or libfabric refused a call.");

static const char *op_noun(enum op_kind kind)
{
	if (kind == OP_RECV)
		return "receive";
	if (kind == OP_ATOMIC)
		return "remote atomic";
	return op_kind_names[kind] ?: "request";
}

static void put_summary(const struct rule_ctx *ctx, const struct rank_error *error,
			struct buffer *out)
{
	const struct pair_stats *failures = error->stats;
	const struct pair_event *worst = &failures->worst;
	bool is_inbound = worst->op_kind == OP_RECV || worst->op_kind == OP_READ;

	buffer_format(out, "A %s of %s", op_noun(worst->op_kind), NAME(ctx, failures->process));
	if (failures->peer)
		buffer_format(out, " %s %s", is_inbound ? "from" : "to", NAME(ctx, failures->peer));
	if (error->vendor->description && worst->status != FI_ETRUNC)
		buffer_format(out, " failed: %s.", error->vendor->description);
	else if (worst->status > 0)
		buffer_format(out, " failed: %s.", status_phrase(worst->status).text);
	else
		buffer_format(out, " failed: vendor code %d.", failures->code);
}

/* With `is_peers_fault`, the finding is about the peer instead of the rank that got the error. */
static void report_error(const struct rule_ctx *ctx, const struct rank_error *error,
			 bool is_peers_fault)
{
	const struct pair_stats *failures = error->stats;
	const struct pair_event *worst = &failures->worst;
	const struct rank_state *peer = rank_of(ctx->state, failures->peer);
	bool is_after_exit = error->vendor->may_mean_exit && peer && peer->has_left;
	/* The status of a truncation says more than any vendor code. */
	const struct vendor_error *meaning =
		worst->status == FI_ETRUNC ? vendor_error_of(VENDOR_TOO_SHORT) : error->vendor;
	struct finding draft = {
		.variant = error->vendor->description ? failures->code : -worst->status,
		.stage = is_after_exit ? STAGE_ERROR_AFTER_EXIT : STAGE_OF_RULE,
		.cause = meaning->cause,
		.is_fatal = true,
		.process = is_peers_fault ? failures->peer : failures->process,
		.peer = is_peers_fault ? failures->process : failures->peer,
		.nic = is_peers_fault ? worst->peer_nic : worst->nic,
		.time = worst->time,
		.cost = worst->duration ?: NO_COST,
		.priority = -worst->time,
	};
	struct finding *finding = findings_add(ctx, &draft);

	if (!finding)
		return;
	put_summary(ctx, error, &finding->summary);
	put_error_count(ctx, error, &finding->evidence);
	buffer_put(&finding->advice, meaning->advice);
	detail_failures(ctx, finding, failures);
}

static bool is_rnr_of_known_peer(const struct rank_error *error)
{
	return error->vendor->error_class == ERROR_RNR && error->stats->peer;
}

void find_completion_errors(const struct rule_ctx *ctx)
{
	for_each(rank, ctx->ranks, ctx->rank_count)
		for_each(error, rank->errors, rank->error_count)
			if (!is_silence(error->vendor) && !is_rnr_of_known_peer(error))
				report_error(ctx, error, false);
}

void find_rnr_errors(const struct rule_ctx *ctx)
{
	for_each(rank, ctx->ranks, ctx->rank_count)
		for_each(error, rank->errors, rank->error_count)
			if (is_rnr_of_known_peer(error))
				report_error(ctx, error, true);
}

/* It is only a note: the application saw the error at once, and may have found another way. */
static void report_refusal(const struct rule_ctx *ctx, const struct pair_stats *refusals)
{
	struct finding draft = {
		.variant = refusals->code,
		.cause = CAUSE_APPLICATION,
		.process = refusals->process,
		.peer = refusals->peer,
		.time = refusals->worst.time,
		.cost = NO_COST,
		.priority = -refusals->worst.time,
	};
	struct finding *finding = findings_add(ctx, &draft);

	if (!finding)
		return;
	buffer_format(&finding->summary, "libfabric refused a call of %s: %s.",
		      NAME(ctx, refusals->process), status_phrase(refusals->code).text);
	buffer_format(&finding->evidence, "%s failed so; the first was a %s.",
		      COUNT(refusals->count, "call"),
		      op_kind_names[refusals->worst.op_kind] ?: "request");
	buffer_put(&finding->advice,
		   "check the call's arguments against the endpoint's capabilities and limits");
	detail_events(ctx, finding, "op_refused", "count_error");
}

void find_refused_calls(const struct rule_ctx *ctx)
{
	for_each(rank, ctx->ranks, ctx->rank_count)
		for_each_pair(refusals, rank, PAIR_REFUSED)
			report_refusal(ctx, refusals);
}
