/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* unmatched_message: such a message may be a hang's cause, one of its symptoms, or merely early. */

#include "config.h"

#include <stdlib.h>

#include "analysis/doctor/rules/detail.h"
#include "analysis/doctor/rules/findings.h"
#include "analysis/doctor/rules/phrases.h"

FINDING_KIND(unmatched_message, "A message reached its receiver, and no receive matched it.");

/* Whether the sender cannot go on until the message is received. */
static bool holds_up_sender(const struct unreceived *unreceived)
{
	const struct rank_state *sender = unreceived->sender;
	const struct op *op = sender && sender->is_waiting ? sender->chain.edge->op : NULL;

	return op && op->peer == unreceived->msg->dst && (op->kind == OP_SEND || op_awaits_ack(op));
}

/* A collective's message may come long before its receiver enters the collective. */
static bool may_be_early(const struct rule_ctx *ctx, const struct unreceived *unreceived)
{
	const struct rank_state *receiver = unreceived->receiver;

	return !receiver->has_finished &&
	       (unreceived->age < ctx->state->stuck_ns ||
		tag_is_collective(receiver->process, unreceived->msg->tag));
}

static void put_summary(const struct rule_ctx *ctx, const struct unreceived *unreceived,
			struct buffer *out)
{
	const struct wait_edge *nearest = unreceived->nearest;
	const struct process *receiver = unreceived->receiver->process;
	const struct process *sender = rank_process(unreceived->sender);

	if (!unreceived->is_near_miss) {
		buffer_format(out, "%s has not received %s, which %s sent.", NAME(ctx, receiver),
			      MESSAGE(unreceived), NAME(ctx, sender));
		return;
	}
	buffer_format(out, "%s has waited %s for %s, ", NAME(ctx, receiver),
		      DURATION(edge_age(nearest)), WAIT(ctx, nearest));
	if (nearest->peer == unreceived->sender && !nearest->is_peer_guessed)
		buffer_format(out, "which sent %s.", MESSAGE(unreceived));
	else
		buffer_format(out, "but %s sent %s.", NAME(ctx, sender), MESSAGE(unreceived));
}

static void put_differences(const struct unreceived *unreceived, struct buffer *out)
{
	const struct op *recv = unreceived->nearest->op;
	uint64_t bits = (unreceived->msg->tag ^ recv->tag) & ~recv->ignore;

	if (unreceived->differences & DIFFERS_IN_SENDER)
		buffer_put(out, unreceived->differences == DIFFERS_IN_SENDER ? "the sender" :
									       "the sender and ");
	if (unreceived->msg->tagged != !!(recv->flags & FLAG_TAGGED))
		buffer_put(out, "that only one is tagged");
	else if (bits)
		buffer_put(out, runtime_name_tag_bits(endpoint_runtime(recv->endpoint), bits).text);
}

static void put_evidence(const struct rule_ctx *ctx, const struct unreceived *unreceived,
			 size_t total_unmatched, struct buffer *out)
{
	buffer_format(out, "It %s %s before the end",
		      unreceived->msg->packet_arrived == NO_TIME ? "was sent" : "arrived",
		      DURATION(unreceived->age));
	if (total_unmatched > 1)
		buffer_format(out, ", and is one of %zu that no receive took", total_unmatched);
	if (!unreceived->nearest) {
		buffer_put(out, ". No receive is posted.");
		return;
	}
	buffer_format(out, ". The nearest posted receive is for %s: they differ in ",
		      WAIT(ctx, unreceived->nearest));
	put_differences(unreceived, out);
	buffer_char(out, '.');
}

static const char *advice_on(const struct unreceived *unreceived)
{
	const struct process *receiver = unreceived->receiver->process;

	if (tag_is_collective(receiver, unreceived->msg->tag))
		return runtime_advice(runtime_of(receiver), ADVICE_COLLECTIVE_MISMATCH);
	if (unreceived->nearest)
		return runtime_advice(runtime_of(receiver), ADVICE_NEAR_MISS);
	return "post a receive for each message that is sent";
}

/* Shows the send, and what the receiver has pending. */
static void detail_message(const struct rule_ctx *ctx, struct finding *finding,
			   const struct unreceived_msg *msg)
{
	char *condition;

	if (!msg->send_op || !msg->src)
		return detail_query(finding, "* FROM packets", NULL, finding->process);
	condition = text_format("message_id == %" PRIu64 " OR end_ns IS NULL",
				job_message_id(ctx->job, msg->src->number, msg->send_op));
	detail_query(finding, "* FROM ops", condition, finding->process);
	free(condition);
}

static void check_message(const struct rule_ctx *ctx, const struct unreceived *unreceived,
			  size_t total_unmatched)
{
	const struct rank_state *receiver = unreceived->receiver;
	struct finding draft = {
		.cause = CAUSE_APPLICATION,
		.is_fatal = true,
		.is_inferred = unreceived->msg->packet_arrived == NO_TIME,
		.process = receiver->process,
		.peer = rank_process(unreceived->sender),
		.nic = unreceived->msg->dst->domain->nic,
		.time = unreceived->time,
		.priority = -(int64_t)unreceived->differences,
	};
	struct finding *finding;

	if (unreceived->is_near_miss) {
		draft.cost = edge_age(unreceived->nearest);
	} else if (holds_up_sender(unreceived)) {
		draft.stage = receiver->is_waiting ? STAGE_SYMPTOM : STAGE_LATENESS;
		draft.cost = unreceived->sender->idle_ns;
	} else if (!may_be_early(ctx, unreceived)) {
		draft.stage = STAGE_SYMPTOM;
		draft.is_fatal =
			receiver->is_waiting && unreceived->differences == DIFFERS_IN_SENDER;
		draft.cost = NO_COST;
	} else {
		return;
	}
	finding = findings_add(ctx, &draft);
	if (!finding)
		return;
	put_summary(ctx, unreceived, &finding->summary);
	put_evidence(ctx, unreceived, total_unmatched, &finding->evidence);
	buffer_put(&finding->advice, advice_on(unreceived));
	detail_message(ctx, finding, unreceived->msg);
}

void find_unmatched_messages(const struct rule_ctx *ctx)
{
	for_each(rank, ctx->ranks, ctx->rank_count)
		for_each(queue, rank->unreceived, rank->unreceived_count)
			for_each(unreceived, queue->unmatched, queue->unmatched_count)
				check_message(ctx, unreceived, queue->total_unmatched);
}
