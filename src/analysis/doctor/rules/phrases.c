/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Whatever depends on the runtime, such as the meaning of a tag, comes from model/runtime. */

#include "config.h"

#include "analysis/doctor/rules/phrases.h"

#include <rdma/fi_errno.h>
#include <stdarg.h>
#include <stdio.h>

#include "analysis/doctor/rules/findings.h"
#include "analysis/doctor/state/flow_waits.h"
#include "model/runtime/describe.h"

struct phrase phrase_of(const char *format, ...)
{
	struct phrase phrase;
	va_list args;

	va_start(args, format);
	vsnprintf(phrase.text, sizeof(phrase.text), format, args);
	va_end(args);
	return phrase;
}

struct phrase name_phrase(const struct rule_ctx *ctx, const struct process *process)
{
	if (!process)
		return phrase_of("a peer that the trace lacks");
	return phrase_of("%s", process_text(ctx->job, process).text);
}

struct phrase count_phrase(uint64_t count, const char *noun)
{
	return phrase_of("%" PRIu64 " %s%s", count, noun,
			 plural(count, noun[strlen(noun) - 1] == 's' ? "es" : "s"));
}

struct phrase status_phrase(int32_t status)
{
	if (status == FI_ETRUNC)
		return phrase_of("the message was longer than the buffer");
	/* Below this offset, libfabric's numbers are those of errno. */
	if (status < FI_ERRNO_OFFSET)
		return phrase_of("%s", strerror(status));
	return phrase_of("libfabric's error %d", status);
}

static struct phrase tag_phrase(const struct process *process, bool is_tagged, uint64_t tag)
{
	if (!is_tagged)
		return phrase_of("an untagged message");
	return phrase_of("%s", runtime_name_message(runtime_of(process), tag).text);
}

struct phrase message_phrase(const struct unreceived *unreceived)
{
	const struct unreceived_msg *msg = unreceived->msg;
	struct phrase tag = tag_phrase(unreceived->receiver->process, msg->tagged, msg->tag);

	if (msg->bytes == NO_SIZE)
		return tag;
	return phrase_of("%s (%s)", tag.text, text_size(msg->bytes).text);
}

static struct phrase recv_phrase(const struct op *op, const char *peer)
{
	const struct process *process = process_of(op->endpoint);
	const struct runtime *runtime = runtime_of(process);

	if (op->flags & FLAG_TAGGED &&
	    (op->ignore & runtime->user_tag_bits) == runtime->user_tag_bits)
		return phrase_of("any tag from %s", peer);
	return phrase_of("%s from %s%s", tag_phrase(process, op->flags & FLAG_TAGGED, op->tag).text,
			 peer, op->flags & FLAG_PEEK ? ", by probing" : "");
}

static struct phrase peer_phrase(const struct rule_ctx *ctx, const struct wait_edge *edge)
{
	if (edge->peer && !edge->is_peer_guessed)
		return name_phrase(ctx, edge->peer->process);
	return edge->op->kind == OP_RECV ? phrase_of("anyone") : name_phrase(ctx, NULL);
}

static struct phrase flow_phrase(const struct flow_wait *wait, const char *peer)
{
	int64_t credits = wait->flow->credits;

	if (flow_is_blocked(wait))
		return phrase_of("%s to post a receive, without which it cannot send", peer);
	if (!flow_awaits_data(wait))
		return phrase_of("%s to post the %s for what it has sent", peer,
				 credits == -1 ? "receive" : "receives");
	if (!credits || wait->flow->is_estimate || wait->flow->is_tagged)
		return phrase_of("data from %s", peer);
	return phrase_of("data from %s, with %s posted", peer, COUNT(credits, "receive"));
}

struct phrase wait_phrase(const struct rule_ctx *ctx, const struct wait_edge *edge)
{
	const struct op *op = edge->op;
	const char *kind = op_kind_names[op->kind] ?: "operation";
	struct phrase peer = peer_phrase(ctx, edge), size = { "" }, tag = { "" };

	if (edge->flow && edge->flow->peer == edge->peer)
		return flow_phrase(edge->flow, peer.text);
	if (edge->is_spin && op->kind == OP_RECV)
		return phrase_of("libfabric to accept a receive");
	if (edge->is_spin)
		return phrase_of("libfabric to accept its %s to %s", kind, peer.text);
	if (op_awaits_match(op))
		return phrase_of("%s to match its %s", peer.text,
				 runtime_of(edge->owner->process)->name_acked_send(op).text);
	if (op->kind == OP_RECV)
		return recv_phrase(op, peer.text);
	if (op->bytes != NO_SIZE)
		size = phrase_of(" of %s", text_size(op->bytes).text);
	if (op->flags & FLAG_TAGGED)
		tag = phrase_of(" with %s", tag_phrase(edge->owner->process, true, op->tag).text);
	return phrase_of("its %s%s%s %s %s", kind, size.text, tag.text,
			 op->kind == OP_READ ? "from" : "to", peer.text);
}

struct phrase exit_phrase(const struct rank_state *rank)
{
	const struct exit_info *exit_info = &rank->process->exit;

	if (rank->has_vanished)
		return phrase_of("vanished with the rest of its host's trace");
	if (exit_info->signal)
		return phrase_of("was ended by signal %d (%s)", exit_info->signal,
				 strsignal(exit_info->signal));
	if (exit_info->has_status)
		return phrase_of("exited with status %d", exit_info->code);
	if (!exit_info->is_abrupt || rank->has_finished)
		return phrase_of(exit_info->has_ended ? "exited" : "closed its endpoints");
	return phrase_of("was killed, or crashed");
}

struct phrase state_phrase(const struct rule_ctx *ctx, const struct rank_state *rank)
{
	int64_t active = last_active_time(rank);

	if (findings_name_rank(ctx, &rank_exited_kind, rank))
		return exit_phrase(rank);
	if (active == NO_TIME)
		return phrase_of("has made no call that the trace shows");
	if (rank->polling == POLLING_STOPPED)
		return phrase_of("has neither posted nor polled for %s",
				 DURATION(rank->end_time - active));
	if (is_idle(rank))
		return phrase_of("polls, but has posted nothing for %s", DURATION(rank->idle_ns));
	return rank->has_finished ? exit_phrase(rank) : phrase_of("is busy with other work");
}

void put_chain(const struct rule_ctx *ctx, const struct rank_state *rank, struct buffer *out)
{
	buffer_put(out, NAME(ctx, rank->process));
	for (unsigned int shown = 0; rank->chain.depth; shown++) {
		if (shown == EDGES_SHOWN - 1 && rank->chain.depth > 1) {
			buffer_format(out, ", which, through %s, waits for %s",
				      COUNT(rank->chain.depth - 1, "other"),
				      NAME(ctx, rank->chain.root->process));
			return;
		}
		rank = rank->chain.edge->peer;
		buffer_format(out, "%s waits for %s", shown ? ", which" : "",
			      NAME(ctx, rank->process));
	}
}

void put_error_count(const struct rule_ctx *ctx, const struct rank_error *error, struct buffer *out)
{
	const struct pair_stats *failures = error->stats;
	bool was_read = failures->kind == PAIR_OP_FAILED;

	buffer_format(out, "%s of %s failed so",
		      COUNT(failures->count, was_read ? "operation" : "packet"),
		      NAME(ctx, failures->process));
	if (error->vendor->description)
		buffer_format(out, ", with vendor code %d", failures->code);
	buffer_put(out, was_read ? ". The application read the error." :
				   ". The application never read an error for that.");
}

const struct runtime *runtime_of_waiters(const struct rank_state *rank)
{
	return rank->chain.incoming ? endpoint_runtime(rank->chain.incoming->op->endpoint) :
				      runtime_of(rank->process);
}

const struct runtime *runtime_of_delay(const struct rank_state *late,
				       const struct pair_event *delay)
{
	return runtimes[delay->runtime ?: late->process->runtime];
}

const char *advice_to_look(const struct rank_state *rank)
{
	return rank->position.stack || rank->position.call ?
		       "start from where it was" :
		       "see where it is, with gdb -p or py-spy dump";
}

void put_advice_on_root(const struct rank_state *root, struct buffer *out)
{
	const struct runtime *runtime = runtime_of_waiters(root);
	bool has_nothing_to_do = is_idle(root) && (!root->edge_count || root->edges->is_standing);
	const char *advice = has_nothing_to_do ? runtime_advice(runtime, ADVICE_IDLE_PEER) : NULL;

	buffer_format(out, "%s: %s", advice ?: runtime_advice(runtime, ADVICE_ABSENT_PEER),
		      advice_to_look(root));
}
