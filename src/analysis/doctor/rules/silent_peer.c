/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * peer_unreachable and peer_lost: a peer's NIC does not answer. The sender's NIC reports that as an
 * error. If the job ends before that error, the rules infer the fault from an undelivered message.
 */

#include "config.h"

#include "analysis/doctor/rules/detail.h"
#include "analysis/doctor/rules/findings.h"
#include "analysis/doctor/rules/phrases.h"

FINDING_KIND(peer_unreachable, "A peer's NIC has never answered.");
FINDING_KIND(peer_lost, "A peer's NIC has stopped answering.");

static void report_error(const struct rule_ctx *ctx, const struct rank_error *error)
{
	const struct pair_stats *failures = error->stats;
	const struct rank_state *unreachable_rank = error->unreachable_rank;
	bool is_sender = !failures->peer || unreachable_rank->process != failures->peer;
	struct finding draft = {
		.cause = CAUSE_NETWORK,
		.is_fatal = true,
		.process = unreachable_rank->process,
		.peer = is_sender ? failures->peer : failures->process,
		.root = failures->peer ? unreachable_rank->process : NULL,
		.nic = is_sender ? failures->worst.nic : failures->worst.peer_nic,
		.time = failures->worst.time,
		.cost = failures->worst.duration ?: NO_COST,
		.priority = -failures->worst.time,
	};
	struct finding *finding = findings_add(ctx, &draft);

	if (!finding)
		return;
	buffer_format(&finding->summary, "%s %s %s.", NAME(ctx, failures->peer),
		      error->vendor->error_class == ERROR_LOST ? "stopped answering" :
								 "never answered",
		      NAME(ctx, failures->process));
	put_error_count(ctx, error, &finding->evidence);
	if (unreachable_rank->unanswered_paths > 2 || (is_sender && failures->peer))
		buffer_format(&finding->evidence, " %s is at one end of %zu such failing paths.",
			      NAME(ctx, unreachable_rank->process),
			      unreachable_rank->unanswered_paths);
	buffer_put(&finding->advice, error->vendor->advice);
	detail_failures(ctx, finding, failures);
}

static void find_errors(const struct rule_ctx *ctx, enum error_class error_class)
{
	for_each(rank, ctx->ranks, ctx->rank_count)
		for_each(error, rank->errors, rank->error_count)
			if (error->vendor->error_class == error_class)
				report_error(ctx, error);
}

void find_unreachable_peers(const struct rule_ctx *ctx)
{
	find_errors(ctx, ERROR_UNREACHABLE);
}

void find_lost_peers(const struct rule_ctx *ctx)
{
	find_errors(ctx, ERROR_LOST);
}

/* Returns the finding with all but its evidence, or NULL. */
static struct finding *report_undelivered(const struct rule_ctx *ctx,
					  const struct rank_state *sender,
					  const struct endpoint *dst, int64_t time,
					  bool had_contact)
{
	const struct rank_state *receiver = rank_at(ctx->state, dst);
	int64_t age = MAX(receiver->end_time - time, 0);
	struct finding draft = {
		.cause = CAUSE_NETWORK,
		.is_fatal = true,
		.is_inferred = true,
		.process = receiver->process,
		.peer = sender->process,
		.root = receiver->process,
		.nic = dst->domain->nic,
		.time = time,
		.cost = age,
		/* Any error that the NIC has reported is a better example. */
		.priority = INT64_MIN + age,
	};
	struct finding *finding = findings_add(ctx, &draft);

	if (!finding)
		return NULL;
	buffer_format(&finding->summary, "%s %s from %s, though it polls.",
		      NAME(ctx, receiver->process),
		      had_contact ? "no longer gets anything" : "has never had a message",
		      NAME(ctx, sender->process));
	buffer_put(&finding->advice,
		   vendor_error_of(had_contact ? VENDOR_LOST : VENDOR_UNREACHABLE)->advice);
	detail_pending(ctx, finding, NULL);
	return finding;
}

static void check_message(const struct rule_ctx *ctx, const struct unreceived *unreceived,
			  bool had_contact)
{
	const struct unreceived_msg *msg = unreceived->msg;
	struct finding *finding;

	if (!unreceived->is_undelivered ||
	    had_contact != (msg->has_earlier_delivery || msg->packet_arrived != NO_TIME))
		return;
	finding = report_undelivered(ctx, unreceived->sender, msg->dst, unreceived->time,
				     had_contact);
	if (finding)
		buffer_format(&finding->evidence,
			      "%s sent %s %s ago, which has neither got through nor failed.",
			      NAME(ctx, unreceived->sender->process), MESSAGE(unreceived),
			      DURATION(unreceived->age));
}

static void check_send(const struct rule_ctx *ctx, const struct wait_edge *edge, bool had_contact)
{
	const struct op *op = edge->op;
	struct finding *finding;

	if (!edge->is_undelivered ||
	    had_contact != ep_stats_of(ctx->evidence, op->endpoint)->samples.peer_has_answered)
		return;
	finding = report_undelivered(ctx, edge->owner, op->peer, op->begin, had_contact);
	if (finding)
		buffer_format(&finding->evidence,
			      "%s has waited %s for %s, which has neither got through nor failed.",
			      NAME(ctx, edge->owner->process), DURATION(edge_age(edge)),
			      WAIT(ctx, edge));
}

/* `had_contact` selects the messages whose sender has, or has not, reached the receiver before. */
static void find_undelivered(const struct rule_ctx *ctx, bool had_contact)
{
	for_each(rank, ctx->ranks, ctx->rank_count) {
		for_each(queue, rank->unreceived, rank->unreceived_count)
			for_each(unreceived, queue->in_transit, queue->in_transit_count)
				check_message(ctx, unreceived, had_contact);
		for_each(edge, rank->edges, rank->edge_count)
			check_send(ctx, edge, had_contact);
	}
}

void find_undelivered_first_messages(const struct rule_ctx *ctx)
{
	find_undelivered(ctx, false);
}

void find_undelivered_later_messages(const struct rule_ctx *ctx)
{
	find_undelivered(ctx, true);
}

static void report_unanswered(const struct rule_ctx *ctx, const struct wait_edge *edge)
{
	const struct rank_state *silent = unreachable_side(edge->owner, edge->peer);
	const struct rank_state *other = silent == edge->peer ? edge->owner : edge->peer;
	bool is_known = silent->unanswered_paths > other->unanswered_paths;
	struct finding draft = {
		.cause = CAUSE_NETWORK,
		.is_fatal = true,
		.is_inferred = true,
		.process = is_known ? silent->process : NULL,
		.peer = is_known ? other->process : NULL,
		.root = is_known ? silent->process : NULL,
		.time = edge->op->begin,
		.cost = edge_age(edge),
		/* Any error that the NIC has reported is a better example. */
		.priority = INT64_MIN / 2 + (int64_t)silent->unanswered_paths,
	};
	struct finding *finding;

	if (findings_name_rank(ctx, &peer_unreachable_kind, silent))
		return;
	if (is_known)
		draft.nic = nic_or_null(silent == edge->peer ? edge->op->peer : edge->op->endpoint);
	finding = findings_add(ctx, &draft);
	findings_add_process(ctx, &draft, silent->process);
	if (!is_known)
		findings_add_process(ctx, &draft, other->process);
	if (!finding)
		return;
	buffer_format(&finding->summary, "%s has waited %s for %s, which needs only the two NICs.",
		      NAME(ctx, edge->owner->process), DURATION(edge_age(edge)), WAIT(ctx, edge));
	buffer_format(&finding->evidence,
		      "It has neither completed nor failed, from %.64s to %.64s. ",
		      edge->op->endpoint->domain->nic, edge->op->peer->domain->nic);
	if (is_known)
		buffer_format(&finding->evidence, "%s is at one end of %zu such paths.",
			      NAME(ctx, silent->process), silent->unanswered_paths);
	else
		buffer_put(&finding->evidence,
			   "The trace does not show which of the two is silent.");
	buffer_put(&finding->advice, vendor_error_of(VENDOR_LOST)->advice);
	detail_pending(ctx, finding, NULL);
}

void find_unanswered_rma(const struct rule_ctx *ctx)
{
	for_each(rank, ctx->ranks, ctx->rank_count)
		for_each(edge, rank->edges, rank->edge_count)
			if (edge->is_unanswered)
				report_unanswered(ctx, edge);
}
