/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A plain receive takes one message and has one completion. libfabric has these other cases:
 *
 * - FI_PEEK alone takes no message. With FI_DISCARD, it takes one and drops it.
 * - FI_PEEK with FI_CLAIM reserves a message, and a later FI_CLAIM with the same context takes it.
 *   The peek is what competes with other receives, so it is queued, and the claim completes it.
 * - An FI_MULTI_RECV buffer takes many messages, and has a completion for each.
 * - A peer's write with immediate data causes a completion, and may use up a receive.
 * - A receive that is cancelled takes no message. One that is truncated does.
 *
 * This file turns each case into receives of one message, which recv_queue.c orders and emits.
 */

#include "config.h"

#include "model/fabric/recvs.h"

#include <stdlib.h>
#include <sys/param.h>

#include "model/fabric/cq_reads.h"
#include "model/fabric/headerless.h"
#include "model/fabric/races.h"
#include "model/fabric/recv_queue.h"
#include "model/runtime/runtimes.h"

static void start_claim(struct pending_op *claim)
{
	struct ep_state *ep = claim->ep;
	uint64_t *peek_op =
		hash_table_remove(&ep->replay->recvs.claimable, ep->id, claim->op.context);

	claim->rx.peek_op = peek_op ? *peek_op : 0;
	free(peek_op);
}

void recvs_start(struct pending_op *recv)
{
	const struct op *op = &recv->op;
	struct rx_op *rx = &recv->rx;
	bool is_peek = op->flags & FLAG_PEEK;

	if (is_peek && !(op->flags & (FLAG_CLAIM | FLAG_DISCARD)))
		return;
	if (!is_peek && op->flags & FLAG_CLAIM) {
		start_claim(recv);
		return;
	}
	/* No event will show which message this receive takes. */
	if (op->flags & (FLAG_SILENT | FLAG_UNTRACKED)) {
		recv_queue_report_loss(recv->ep);
		return;
	}
	rx->traffic = op->flags & FLAG_TAGGED;
	rx->tag = op->tag;
	rx->ignore = op->ignore;
	rx->source = recv->peer;
	rx->take_begin = op->begin;
	rx->post_pause = recv->ep->activity->last_pause;
	races_record(recv);
	recv_queue_add(recv);
}

/* An acknowledgement is never unexpected, and MPICH's own messages may have no data. */
static bool is_always_sent_with_data(const struct pending_op *recv)
{
	const struct process *process = process_of(recv->ep->endpoint);
	struct tag_info info;

	if (!runtime_of(process)->sends_rank_as_data || !(recv->op.flags & FLAG_TAGGED))
		return false;
	info = tag_info_of(process, recv->op.tag);
	return info.is_mpi && !info.is_ssend_ack;
}

/*
 * libfabric 1.17 omits FI_REMOTE_CQ_DATA for an unexpected message, though it fills in the data.
 * That is trusted if the runtime always sends data, and all of this endpoint's tagged sends had it.
 */
static bool has_data(const struct pending_op *recv, const struct completion *completion)
{
	if (completion->status || completion->flags & END_NO_DATA || recv->op.flags & FLAG_DISCARD)
		return false;
	return completion->flags & FLAG_DATA ||
	       (completion->flags & END_MAYBE_DATA && is_always_sent_with_data(recv) &&
		recv->ep->sends.tagged == TAGGED_WITH_DATA && !(recv->op.flags & FLAG_PEEK));
}

/* Replaces what the receive accepts with what is known about the message that it got. */
static void set_message(struct pending_op *recv, const struct completion *completion,
			int64_t cq_empty_at)
{
	struct rx_op *rx = &recv->rx;
	bool is_shared = cq_reads_are_shared(recv->ep);
	struct peer_state *sender;

	/* A write needs no receive, and the NIC fills posted receives in order. */
	if (rx->traffic == TRAFFIC_WRITE || completes_on_delivery(recv->ep->endpoint))
		rx->cq_empty_at = cq_empty_at =
			MAX(cq_reads_empty_at(recv->ep), is_shared ? NO_TIME : recv->op.begin);
	else
		rx->cq_empty_at =
			cq_empty_at == NO_TIME ? NO_TIME : MAX(cq_empty_at, recv->returned);
	rx->arrival.time = NO_TIME;
	sender = headerless_take(recv->ep, completion, cq_empty_at, &rx->arrival);
	rx->source = sender ?: completion->peer ?: rx->source;
	rx->tag = rx->traffic == TRAFFIC_WRITE ? (uint32_t)completion->data : completion->tag;
	rx->ignore = 0;
	recv->data = completion->data;
	/* For a message that was truncated or discarded, the entry may give any length. */
	rx->len = completion->status || recv->op.flags & FLAG_DISCARD ? NO_SIZE : completion->len;
	rx->end = completion->time;
	rx->waiting_since = recv->ep->activity->waiting_since;
	rx->completion_pause = recv->ep->activity->last_pause;
	rx->match_flags |= (has_data(recv, completion) ? MATCH_HAS_DATA : 0) |
			   (is_shared ? MATCH_THREADED : 0) |
			   (completion->flags & END_GUESSED ? MATCH_ANY_ORDER : 0);
}

static void complete_remote_write(struct ep_state *ep, const struct completion *completion)
{
	struct pending_op write = { .op.begin = NO_TIME,
				    .ep = ep->first_on_cq,
				    .returned = NO_TIME,
				    .rx = { .traffic = TRAFFIC_WRITE, .take_begin = NO_TIME } };
	struct match_event *match_event;

	set_message(&write, completion, NO_TIME);
	match_event = recv_queue_emit(&write);
	/* The write may be for another endpoint on the CQ, so `only_sender` does not apply. */
	if (write.ep->endpoint->shares_cq && !write.rx.source)
		match_event->src = PEER_UNSPEC;
}

/* Returns a queued copy of an FI_MULTI_RECV buffer, which stands for one of its messages. */
static struct pending_op *split_multi_recv(struct pending_op *buffer)
{
	struct pending_op *part = memory_copy(buffer, sizeof(*buffer));

	part->is_open = part->is_indexed = false;
	part->rx.waiters = NULL;
	part->rx.match_flags = MATCH_ANY_ORDER;
	recv_queue_add_before(part, buffer);
	return part;
}

/* Whether an earlier report of loss explains why the receive with this number is not queued. */
static bool is_known_loss(const struct ep_state *ep, uint64_t number)
{
	return number && (!ep->ops.first_after_loss || number < ep->ops.first_after_loss ||
			  number <= ep->recvs.flushed_up_to);
}

/* A message was taken by a receive whose place in the order of posting is unknown. */
static void complete_unqueued(struct ep_state *ep, const struct completion *completion,
			      int64_t cq_empty_at)
{
	const struct op *buffer = &ep->recvs.released_buffer;
	struct pending_op recv = { .ep = ep, .rx.match_flags = MATCH_FAILED };

	/*
	 * libfabric 2 releases an FI_MULTI_RECV buffer with the completion of its last message.
	 * Earlier messages in the buffer may complete after that, and then name no operation.
	 */
	if (!completion->op && !(completion->flags & FLAG_TAGGED) &&
	    buffer->number > ep->recvs.flushed_up_to) {
		recv.op = *buffer;
		recv.returned = recv.rx.take_begin = buffer->begin;
		recv.rx.match_flags = MATCH_ANY_ORDER;
	} else if (completes_on_delivery(ep->endpoint) && is_known_loss(ep, completion->op)) {
		/* These messages have no order, so that of the receives does not matter either. */
		recv.op = (struct op){ .number = completion->op, .begin = NO_TIME };
		recv.returned = recv.rx.take_begin = NO_TIME;
		recv.rx.match_flags = 0;
	} else if (!is_known_loss(ep, completion->op)) {
		recv_queue_report_loss(ep);
	}
	set_message(&recv, completion, cq_empty_at);
	recv_queue_emit(&recv);
}

static void complete_claim(struct pending_op *claim, const struct completion *completion,
			   int64_t cq_empty_at)
{
	struct pending_op *peek = pending_op_find(claim->ep, claim->rx.peek_op);

	if (!peek || peek->op.kind != OP_RECV || !peek->is_queued || peek->rx.is_completed) {
		complete_unqueued(claim->ep, completion, cq_empty_at);
		return;
	}
	peek->rx.take_begin = claim->op.begin;
	peek->rx.end = completion->time;
	peek->rx.claim_op = claim->op.number;
	peek->rx.is_completed = true;
	recv_queue_resolve(peek);
}

static void complete_queued(struct pending_op *recv, const struct completion *completion,
			    int64_t cq_empty_at)
{
	struct ep_state *ep = recv->ep;
	uint16_t flags = recv->op.flags;

	if (flags & FLAG_MULTI_RECV && completion->flags & END_OPEN)
		recv = split_multi_recv(recv);
	recv->rx.match_flags |= flags & FLAG_MULTI_RECV ? MATCH_ANY_ORDER : 0;
	set_message(recv, completion, flags & FLAG_PEEK ? NO_TIME : cq_empty_at);
	if (flags & FLAG_PEEK && !(flags & FLAG_DISCARD)) {
		free(hash_table_put(&ep->replay->recvs.claimable, ep->id, recv->op.context,
				    memory_copy(&recv->op.number, sizeof(recv->op.number))));
		return;
	}
	recv->rx.is_completed = true;
	recv_queue_resolve(recv);
}

/* `flags` are those of the receive. */
static bool took_no_message(uint16_t flags, const struct completion *completion)
{
	/* libfabric 2 can release an FI_MULTI_RECV buffer with a completion of its own. */
	bool only_releases =
		flags & FLAG_MULTI_RECV && !(completion->flags & END_OPEN) && !completion->len;

	return completion->is_remote_write ||
	       status_is_benign(completion->status, completion->vendor) || only_releases ||
	       (flags & (FLAG_PEEK | FLAG_CLAIM | FLAG_DISCARD)) == FLAG_PEEK;
}

void recvs_complete(struct ep_state *ep, struct pending_op *recv,
		    const struct completion *completion)
{
	/* END_AFTER_IDLE says that the CQ was empty at some time since the previous completion. */
	int64_t cq_empty_at = completion->flags & END_AFTER_IDLE && !ep->is_threaded ?
				      MAX(ep->ops.last_rx_cq_read, NO_TIME + 1) :
				      NO_TIME;
	uint16_t flags = recv ? recv->op.flags : 0;

	if (completion->is_remote_write)
		complete_remote_write(ep, completion);
	if (took_no_message(flags, completion)) {
		if (recv && recv->is_queued && !(completion->flags & END_OPEN))
			recv_queue_resolve(recv);
	} else if (completion->status && completion->status != FI_ETRUNC) {
		recv_queue_report_loss(ep);
	} else if ((flags & (FLAG_PEEK | FLAG_CLAIM)) == FLAG_CLAIM) {
		complete_claim(recv, completion, cq_empty_at);
	} else if (!recv || !recv->is_queued) {
		complete_unqueued(ep, completion, cq_empty_at);
	} else if (completion->flags & END_NO_TAG) {
		recv_queue_report_loss(ep);
		complete_unqueued(ep, completion, cq_empty_at);
	} else {
		complete_queued(recv, completion, cq_empty_at);
	}
	if (flags & FLAG_MULTI_RECV && !(completion->flags & END_OPEN))
		ep->recvs.released_buffer = recv->op;
	recv_queue_limit_waiters(ep);
}
