/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* An operation's events have its endpoint and its number, which counts the endpoint's calls. */

#include "config.h"

#include "model/fabric/ops.h"

#include <stdlib.h>
#include <sys/param.h>

#include "model/fabric/cq_reads.h"
#include "model/fabric/lookup.h"
#include "model/fabric/recvs.h"
#include "model/fabric/sends.h"
#include "model/fabric/times.h"

/* An event has only the low 32 bits of the number. The full one is close to the latest. */
static uint64_t full_op_number(const struct ep_state *ep, uint32_t low)
{
	uint64_t last = ep->ops.last_number;
	int64_t number = last + (int32_t)(low - (uint32_t)last);

	return !low ? 0 : number > 0 && last ? (uint64_t)number : low;
}

static void emit_unfinished(struct pending_op *pending)
{
	pending->op.maybe_ended =
		pending->op.flags & FLAG_UNTRACKED ||
		pending->ep->lost_at > MAX(pending->returned, pending->seen_pending);
	if (pending->is_open)
		emit_op_in_range(&pending->ep->replay->emitter, &pending->op);
	pending->is_open = false;
}

static void emit_and_release(struct pending_op *pending)
{
	emit_op_in_range(&pending->ep->replay->emitter, &pending->op);
	pending->is_open = false;
	pending_op_release(pending);
}

static struct pending_op *add_pending_op(struct ep_state *ep, const struct event *event,
					 enum op_kind kind, int64_t begin)
{
	struct pending_op *pending = pending_op_alloc(ep), *displaced;
	struct op *op = &pending->op;

	pending->is_open = true;
	pending->peer = lookup_av_peer(ep, event, field(event, F_peer));
	pending->data = field(event, F_data);
	pending->returned = ep->replay->now;
	op->endpoint = ep->endpoint;
	op->peer = pending->peer ? pending->peer->endpoint : NULL;
	op->number = full_op_number(ep, field(event, F_op));
	op->context = field(event, F_context);
	op->data = pending->data;
	op->address = field(event, F_addr);
	op->flags = field(event, F_flags);
	op->tag = op->flags & FLAG_TAGGED ? field(event, F_tag) : 0;
	op->ignore = op->flags & FLAG_TAGGED ? field(event, F_ignore) : 0;
	op->bytes = endpoint_payload(ep->endpoint, kind, field(event, F_len));
	op->begin = begin;
	op->end = NO_TIME;
	op->status = NO_STATUS;
	op->tid = field(event, F_vtid);
	op->site = field(event, F_site);
	op->kind = kind;
	displaced = pending_op_index(pending);
	if (displaced) {
		emit_unfinished(displaced);
		pending_op_release(displaced);
	}
	return pending;
}

/* The record of a completed receive has the length, tag and sender of what it got. */
static void record_received(struct pending_op *recv, const struct completion *completion)
{
	struct rx_op *rx = &recv->rx;
	struct op *op = &recv->op;

	rx->total_len = completion->len == NO_SIZE ? NO_SIZE : rx->total_len + completion->len;
	op->bytes = rx->total_len;
	if (!(completion->flags & END_NO_TAG))
		op->tag = completion->tag;
	if (!op->peer && rx->source)
		op->peer = rx->source->endpoint;
}

static void complete(struct pending_op *pending, const struct completion *completion)
{
	struct op *op = &pending->op;

	if (op->kind != OP_RECV) {
		op->polled_ns = cq_reads_polled_ns(pending->ep, op);
		sends_complete(pending->ep, pending, completion);
	} else {
		recvs_complete(pending->ep, pending, completion);
		if (!completion->status || completion->status == FI_ETRUNC)
			record_received(pending, completion);
		if (op->flags & FLAG_MULTI_RECV && completion->flags & END_OPEN)
			return;
	}
	op->end = completion->time;
	op->status = completion->status;
	op->vendor = completion->vendor;
	emit_and_release(pending);
}

void ops_start(struct ep_state *ep, const struct event *event, enum op_kind kind)
{
	struct host_replay *replay = ep->replay;
	struct pending_op *pending =
		add_pending_op(ep, event, kind, event_start_time(replay, event));
	struct op *op = &pending->op;
	struct completion *early = NULL;

	if (ep->is_threaded)
		early = hash_table_remove(&replay->ops.early_completions, ep->id,
					  (uint32_t)op->number);
	if (!(op->flags & FLAG_PEEK))
		activity_call(ep->activity, op->begin, replay->now,
			      emitter_in_range(&replay->emitter, op->begin));
	ep->ops.last_number = MAX(ep->ops.last_number, op->number);
	ep->ops.recv_count += kind == OP_RECV;
	op->follows_loss = !ep->ops.first_after_loss;
	ep->ops.first_after_loss = ep->ops.first_after_loss ?: op->number;
	if (kind == OP_RECV)
		recvs_start(pending);
	else
		sends_start(pending, event);
	if (early) {
		complete(pending, early);
		free(early);
	} else if (op->flags & FLAG_SILENT) {
		op->end = replay->now;
		op->status = op->flags & FLAG_INJECT ? 0 : NO_STATUS;
		emit_and_release(pending);
	}
}

static void complete_without_start(struct ep_state *ep, const struct completion *completion)
{
	bool is_recv = completion->flags & END_RECV;
	struct op op = {
		.endpoint = ep->endpoint,
		.peer = completion->peer ? completion->peer->endpoint : NULL,
		.number = completion->op,
		.context = completion->context,
		.tag = completion->tag,
		.bytes = completion->len,
		.begin = NO_TIME,
		.end = completion->time,
		.status = completion->status,
		.vendor = completion->vendor,
		.flags = completion->flags & END_NO_TAG ? 0 : completion->flags & FLAG_TAGGED,
		.kind = is_recv ? OP_RECV : completion->kind,
	};

	if (is_recv)
		recvs_complete(ep, NULL, completion);
	else
		sends_complete(ep, NULL, completion);
	if (!completion->is_remote_write)
		emit_op_in_range(&ep->replay->emitter, &op);
}

void ops_report_wait(const struct ep_state *ep, const struct op *op, struct span span)
{
	const struct emitter *emitter = &ep->replay->emitter;

	if (emitter->wants.completion_wait && span.begin != NO_TIME &&
	    span.end - span.begin >= PAUSE_NS)
		emit_completion_wait(emitter, &(struct completion_wait){
						      ep_or_first_on_cq(ep)->endpoint, op, span });
}

void ops_complete(struct ep_state *ep, const struct event *event, bool is_remote_write)
{
	struct host_replay *replay = ep->replay;
	uint16_t flags = field(event, F_flags);
	struct completion completion = {
		.op = full_op_number(ep, field(event, F_op)),
		.tag = field(event, F_tag),
		.data = field(event, F_data),
		.len = endpoint_payload(ep->endpoint,
					flags & END_RECV && !is_remote_write ? OP_RECV : OP_WRITE,
					field(event, F_len)),
		.context = field(event, F_context),
		.peer = lookup_av_peer(ep, event, field(event, F_peer)),
		.time = replay->now,
		.status = field(event, F_status) & INT32_MAX,
		.vendor = field(event, F_vendor),
		.flags = flags,
		.kind = field_op_kind(event),
		.is_remote_write = is_remote_write,
	};
	struct pending_op *pending = pending_op_find(ep, completion.op);

	cq_reads_add(ep, &completion, field(event, F_vtid));
	if (completion.status != FI_ENOMSG)
		ops_report_wait(ep, pending && pending->is_open ? &pending->op : NULL,
				(struct span){ ep->activity->waiting_since, replay->now });
	if (pending && pending->is_open) {
		complete(pending, &completion);
	} else if (completion.op && !pending && ep->is_threaded && ep->lost_at == NO_TIME) {
		/* One thread has read the completion before another thread's call returned. */
		free(hash_table_put(&replay->ops.early_completions, ep->id, (uint32_t)completion.op,
				    memory_copy(&completion, sizeof(completion))));
	} else {
		complete_without_start(ep, &completion);
	}
	ep->activity->last_poll = replay->now;
	if (completion.status != FI_ENOMSG)
		activity_completion(ep->activity, replay->now, now_is_in_range(replay));
	if (flags & END_RECV || ep->endpoint->tx_cq == ep->endpoint->rx_cq)
		ep->ops.last_rx_cq_read = replay->now;
}

/* Whether the operation started in the stretch since the latest loss, which lacks no event. */
static bool start_was_traced(const struct ep_ops *ops, uint64_t number)
{
	return ops->last_number && ops->first_after_loss && number >= ops->first_after_loss &&
	       number <= ops->last_number;
}

void ops_confirm_pending(struct ep_state *ep, const struct event *event)
{
	uint64_t time = field(event, F_time), number = full_op_number(ep, field(event, F_op));
	struct pending_op *pending = pending_op_find(ep, number);
	bool is_peek = field(event, F_flags) & FLAG_PEEK;

	if (!pending) {
		/* This is a loop of peeks, or its latest peek. efa:wait_peek has reported both. */
		if (is_peek && ep->ops.is_peeking)
			return;
		/* The operation has completed since the recorder listed it. */
		if (start_was_traced(&ep->ops, number))
			return;
		pending = add_pending_op(
			ep, event, field_op_kind(event),
			time && time != UINT64_MAX ? past_time(ep->replay, event, time) : NO_TIME);
		/* The event's thread is the recorder's. */
		pending->op.tid = 0;
	}
	if (!is_peek && pending->op.begin > ep->activity->last_op &&
	    (!pending->op.tid || ep->replay->host->limit_time))
		activity_resume(ep->activity, pending->op.begin);
	pending->seen_pending = ep->replay->now;
}

void ops_finish(struct host_replay *replay)
{
	struct pending_op *pending;

	for (size_t at = 0; (pending = hash_table_next(&replay->ops.by_number, &at));)
		emit_unfinished(pending);
	pending_op_free_all(replay);
	hash_table_free(&replay->ops.early_completions, free);
}
