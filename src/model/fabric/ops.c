/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Operations, from their start to their end. */

#include "config.h"

#include <sys/param.h>

#include "model/fabric/replay.h"

/* Events give the low 32 bits of a number that is near the latest. */
static uint64_t full_op_number(const struct ep_state *ep, uint32_t op)
{
	int64_t number = ep->op + (int32_t)(op - (uint32_t)ep->op);

	return !op ? 0 : number > 0 && ep->op ? (uint64_t)number : op;
}

struct pending_op *pending_op_find(const struct ep_state *ep, uint32_t op)
{
	return hash_table_get(&ep->replay->calls, ep->id, op);
}

void pending_op_release(struct pending_op *pending)
{
	struct host_replay *replay = pending->ep->replay;

	if (pending->open || pending->is_queued)
		return;
	if (pending->is_indexed)
		hash_table_remove(&replay->calls, pending->ep->id, (uint32_t)pending->op.number);
	pending->next_waiter = replay->free_ops;
	replay->free_ops = pending;
}

static void emit_unfinished(struct pending_op *pending)
{
	pending->op.maybe_ended =
		pending->op.flags & FLAG_UNTRACKED ||
		pending->ep->lost_at > MAX(pending->returned, pending->seen_pending);
	if (pending->open)
		emit_op_in_range(&pending->ep->replay->emitter, &pending->op);
	pending->open = false;
}

static struct pending_op *add_pending_op(struct ep_state *ep, const struct event *event,
					 enum op_kind kind, int64_t begin)
{
	struct pending_op *pending = ep->replay->free_ops ?: memory_zalloc(1, sizeof(*pending)),
			  *other;
	struct op *op = &pending->op;

	ep->replay->free_ops = pending->next_waiter;
	memory_clear(pending, sizeof(*pending));
	pending->open = pending->is_indexed = true;
	op->end = NO_TIME;
	op->status = NO_STATUS;
	pending->ep = ep;
	pending->peer = lookup_av_peer(ep, event, field(event, F_peer));
	pending->data = field(event, F_data);
	pending->returned = ep->replay->now;
	op->endpoint = ep->endpoint;
	op->peer = pending->peer ? pending->peer->endpoint : NULL;
	op->number = full_op_number(ep, field(event, F_op));
	op->context = field(event, F_context);
	op->flags = field(event, F_flags);
	op->tag = op->flags & FLAG_TAGGED ? field(event, F_tag) : 0;
	op->ignore = op->flags & FLAG_TAGGED ? field(event, F_ignore) : 0;
	op->bytes = endpoint_payload(ep->endpoint, kind, field(event, F_len));
	op->begin = begin;
	op->tid = field(event, F_vtid);
	op->kind = kind;
	other = hash_table_put(&ep->replay->calls, ep->id, (uint32_t)op->number, pending);
	if (other) {
		other->is_indexed = false;
		emit_unfinished(other);
		pending_op_release(other);
	}
	return pending;
}

static void end(struct ep_state *ep, struct pending_op *pending,
		const struct completion *completion)
{
	struct op *op = &pending->op;
	bool stays_posted =
		op->kind == OP_RECV && op->flags & FLAG_MULTI_RECV && completion->flags & END_OPEN;

	if (op->kind != OP_RECV) {
		sends_complete(ep, pending, completion);
	} else {
		recvs_complete(ep, pending, completion);
		if (!completion->status || completion->status == FI_ETRUNC) {
			pending->received = completion->len == NO_SIZE ?
						    NO_SIZE :
						    pending->received + completion->len;
			op->bytes = pending->received;
			op->tag = completion->flags & END_NO_TAG ? op->tag : completion->tag;
			op->peer = op->peer ?: pending->source ? pending->source->endpoint : NULL;
		}
	}
	if (stays_posted)
		return;
	op->end = completion->time;
	op->status = completion->status;
	op->vendor = completion->vendor;
	emit_op_in_range(&ep->replay->emitter, op);
	pending->open = false;
	pending_op_release(pending);
}

void ops_start(struct ep_state *ep, const struct event *event)
{
	struct host_replay *replay = ep->replay;
	struct pending_op *pending =
		add_pending_op(ep, event, event->binding->detail, event_start_time(replay, event));
	struct op *op = &pending->op;
	struct completion *early =
		ep->is_threaded ?
			hash_table_remove(&replay->passing, thing_key(THING_EARLY_END, ep->id),
					  (uint32_t)op->number) :
			NULL;

	if (!(op->flags & FLAG_PEEK))
		activity_call(ep->activity, op->begin, replay->now,
			      emitter_in_range(&replay->emitter, op->begin));
	ep->op = MAX(ep->op, op->number);
	ep->receives_begun += op->kind == OP_RECV;
	ep->op_after_loss = ep->op_after_loss ?: op->number;
	if (op->kind == OP_RECV)
		recvs_start(pending);
	else
		sends_start(pending);
	if (early) {
		end(ep, pending, early);
		free(early);
	} else if (op->flags & FLAG_SILENT) {
		op->end = replay->now;
		op->status = op->flags & FLAG_INJECT ? 0 : NO_STATUS;
		emit_op_in_range(&replay->emitter, op);
		pending->open = false;
		pending_op_release(pending);
	}
}

static void complete_without_start(struct ep_state *ep, const struct completion *completion)
{
	bool received = completion->flags & END_RECV;

	if (received)
		recvs_complete(ep, NULL, completion);
	else
		sends_complete(ep, NULL, completion);
	if (!completion->remote_write)
		emit_op_in_range(
			&ep->replay->emitter,
			&(struct op){ .endpoint = ep->endpoint,
				      .peer = completion->peer ? completion->peer->endpoint : NULL,
				      .number = completion->op,
				      .context = completion->context,
				      .tag = completion->tag,
				      .bytes = completion->len,
				      .begin = NO_TIME,
				      .end = completion->time,
				      .status = completion->status,
				      .vendor = completion->vendor,
				      .flags = completion->flags & END_NO_TAG ?
						       0 :
						       completion->flags & FLAG_TAGGED,
				      .kind = received ? OP_RECV : completion->kind });
}

void ops_complete(struct ep_state *ep, const struct event *event)
{
	struct host_replay *replay = ep->replay;
	uint16_t flags = field(event, F_flags);
	bool remote_write = event->binding->kind == EV_REMOTE_WRITE;
	struct completion completion = {
		.op = full_op_number(ep, field(event, F_op)),
		.tag = field(event, F_tag),
		.data = field(event, F_data),
		.len = endpoint_payload(ep->endpoint,
					flags & END_RECV && !remote_write ? OP_RECV : OP_WRITE,
					field(event, F_len)),
		.context = field(event, F_context),
		.peer = lookup_av_peer(ep, event, field(event, F_peer)),
		.time = replay->now,
		.status = field(event, F_status) & INT32_MAX,
		.vendor = field(event, F_vendor),
		.flags = flags,
		.kind = field_op_kind(event),
		.remote_write = remote_write,
	};
	struct pending_op *pending = pending_op_find(ep, completion.op);

	if (pending && pending->open) {
		end(ep, pending, &completion);
	} else if (completion.op && !pending && ep->is_threaded && ep->lost_at == NO_TIME) {
		/* One thread has read the completion before another's call returned. */
		free(hash_table_put(&replay->passing, thing_key(THING_EARLY_END, ep->id),
				    (uint32_t)completion.op,
				    memory_copy(&completion, sizeof(completion))));
	} else {
		complete_without_start(ep, &completion);
	}
	ep->activity->last_poll = replay->now;
	if (completion.status != FI_ENOMSG)
		activity_completion(ep->activity, replay->now,
				    emitter_in_range(&replay->emitter, replay->now));
	if (flags & END_RECV || ep->endpoint->tx_cq == ep->endpoint->rx_cq)
		ep->latest_end = replay->now;
}

/* A snapshot's note of an operation. One whose start was to be seen, and is not pending, has ended
 * since. */
void ops_confirm_pending(struct ep_state *ep, const struct event *event)
{
	uint64_t time = field(event, F_time), number = full_op_number(ep, field(event, F_op));
	struct pending_op *pending = pending_op_find(ep, number);
	bool is_peek = field(event, F_flags) & FLAG_PEEK;

	/* The loop, or its latest peek. efa:wait_peek has told of both. */
	if (!pending && is_peek && ep->is_peeking)
		return;
	if (!pending &&
	    (!ep->op || !ep->op_after_loss || number < ep->op_after_loss || number > ep->op)) {
		pending = add_pending_op(
			ep, event, field_op_kind(event),
			time && time != UINT64_MAX ? past_time(ep->replay, event, time) : NO_TIME);
		pending->op.tid = 0;
	}
	if (!pending)
		return;
	if (!is_peek && pending->op.begin > ep->activity->last_op &&
	    (!pending->op.tid || ep->replay->host->limit_time))
		activity_resume(ep->activity, pending->op.begin);
	pending->seen_pending = ep->replay->now;
}

void ops_finish(struct host_replay *replay)
{
	struct pending_op *pending;

	for (size_t at = 0; (pending = hash_table_next(&replay->calls, &at));)
		emit_unfinished(pending);
	hash_table_free(&replay->calls, free);
	while ((pending = replay->free_ops)) {
		replay->free_ops = pending->next_waiter;
		free(pending);
	}
}
