/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Operations, from their start to their end. */

#include "config.h"

#include <sys/param.h>

#include "model/fabric/replay.h"

/* Events give the low 32 bits of a number that is near the latest. */
static uint64_t whole_number(const struct ep_state *ep, uint32_t op)
{
	int64_t number = ep->op + (int32_t)(op - (uint32_t)ep->op);

	return !op ? 0 : number > 0 && ep->op ? (uint64_t)number : op;
}

struct pending_op *call_numbered(const struct ep_state *ep, uint32_t op)
{
	return hash_table_get(&ep->replay->calls, ep->id, op);
}

void call_release(struct pending_op *call)
{
	struct host_replay *replay = call->ep->replay;

	if (call->open || call->listed)
		return;
	if (call->indexed)
		hash_table_remove(&replay->calls, call->ep->id, (uint32_t)call->op.number);
	call->next_waiter = replay->spare_calls;
	replay->spare_calls = call;
}

static void give_up(struct pending_op *call)
{
	call->op.maybe_ended = call->op.flags & FLAG_UNTRACKED ||
			       call->ep->lost_at > MAX(call->returned, call->seen_pending);
	if (call->open)
		emit_op_in_range(&call->ep->replay->emitter, &call->op);
	call->open = false;
}

static struct pending_op *start(struct ep_state *ep, const struct event *event, enum op_kind kind,
				int64_t begin)
{
	struct pending_op *call = ep->replay->spare_calls ?: memory_zalloc(1, sizeof(*call)),
			  *other;
	struct op *op = &call->op;

	ep->replay->spare_calls = call->next_waiter;
	memory_clear(call, sizeof(*call));
	call->open = call->indexed = true;
	op->end = NO_TIME;
	op->status = NO_STATUS;
	call->ep = ep;
	call->peer = peer_at_address(ep, event, field(event, F_peer));
	call->data = field(event, F_data);
	call->returned = ep->replay->now;
	op->endpoint = ep->endpoint;
	op->peer = call->peer ? call->peer->endpoint : NULL;
	op->number = whole_number(ep, field(event, F_op));
	op->context = field(event, F_context);
	op->flags = field(event, F_flags);
	op->tag = op->flags & FLAG_TAGGED ? field(event, F_tag) : 0;
	op->ignore = op->flags & FLAG_TAGGED ? field(event, F_ignore) : 0;
	op->bytes = endpoint_payload(ep->endpoint, kind, field(event, F_len));
	op->begin = begin;
	op->tid = field(event, F_vtid);
	op->kind = kind;
	other = hash_table_put(&ep->replay->calls, ep->id, (uint32_t)op->number, call);
	if (other) {
		other->indexed = false;
		give_up(other);
		call_release(other);
	}
	return call;
}

static void end(struct ep_state *ep, struct pending_op *call, const struct ending *ending)
{
	struct op *op = &call->op;
	bool goes_on =
		op->kind == OP_RECV && op->flags & FLAG_MULTI_RECV && ending->flags & END_OPEN;

	if (op->kind != OP_RECV) {
		sending_end(ep, call, ending);
	} else {
		receiving_end(ep, call, ending);
		if (!ending->status || ending->status == FI_ETRUNC) {
			call->received =
				ending->len == NO_SIZE ? NO_SIZE : call->received + ending->len;
			op->bytes = call->received;
			op->tag = ending->flags & END_NO_TAG ? op->tag : ending->tag;
			op->peer = op->peer ?: call->source ? call->source->endpoint : NULL;
		}
	}
	if (goes_on)
		return;
	op->end = ending->time;
	op->status = ending->status;
	op->vendor = ending->vendor;
	emit_op_in_range(&ep->replay->emitter, op);
	call->open = false;
	call_release(call);
}

void calls_begin(struct ep_state *ep, const struct event *event)
{
	struct host_replay *replay = ep->replay;
	struct pending_op *call = start(ep, event, event->binding->detail, moment32(replay, event));
	struct op *op = &call->op;
	struct ending *early = ep->threaded ? hash_table_remove(&replay->passing,
								thing_key(THING_EARLY_END, ep->id),
								(uint32_t)op->number) :
					      NULL;

	if (!(op->flags & FLAG_PEEK))
		activity_call(ep->activity, op->begin, replay->now,
			      emitter_in_range(&replay->emitter, op->begin));
	ep->op = MAX(ep->op, op->number);
	ep->receives_begun += op->kind == OP_RECV;
	ep->op_after_loss = ep->op_after_loss ?: op->number;
	if (op->kind == OP_RECV)
		receiving_begin(call);
	else
		sending_begin(call);
	if (early) {
		end(ep, call, early);
		free(early);
	} else if (op->flags & FLAG_SILENT) {
		op->end = replay->now;
		op->status = op->flags & FLAG_INJECT ? 0 : NO_STATUS;
		emit_op_in_range(&replay->emitter, op);
		call->open = false;
		call_release(call);
	}
}

static void end_orphan(struct ep_state *ep, const struct ending *ending)
{
	bool received = ending->flags & END_RECV;

	if (received)
		receiving_end(ep, NULL, ending);
	else
		sending_end(ep, NULL, ending);
	if (!ending->remote_write)
		emit_op_in_range(&ep->replay->emitter,
				 &(struct op){ .endpoint = ep->endpoint,
					       .peer = ending->peer ? ending->peer->endpoint : NULL,
					       .number = ending->op,
					       .context = ending->context,
					       .tag = ending->tag,
					       .bytes = ending->len,
					       .begin = NO_TIME,
					       .end = ending->time,
					       .status = ending->status,
					       .vendor = ending->vendor,
					       .flags = ending->flags & END_NO_TAG ?
								0 :
								ending->flags & FLAG_TAGGED,
					       .kind = received ? OP_RECV : ending->kind });
}

void calls_end(struct ep_state *ep, const struct event *event)
{
	struct host_replay *replay = ep->replay;
	uint16_t flags = field(event, F_flags);
	bool remote_write = event->binding->kind == EV_REMOTE_WRITE;
	struct ending ending = {
		.op = whole_number(ep, field(event, F_op)),
		.tag = field(event, F_tag),
		.data = field(event, F_data),
		.len = endpoint_payload(ep->endpoint,
					flags & END_RECV && !remote_write ? OP_RECV : OP_WRITE,
					field(event, F_len)),
		.context = field(event, F_context),
		.peer = peer_at_address(ep, event, field(event, F_peer)),
		.time = replay->now,
		.status = field(event, F_status) & INT32_MAX,
		.vendor = field(event, F_vendor),
		.flags = flags,
		.kind = field_op_kind(event),
		.remote_write = remote_write,
	};
	struct pending_op *call = call_numbered(ep, ending.op);

	if (call && call->open) {
		end(ep, call, &ending);
	} else if (ending.op && !call && ep->threaded && ep->lost_at == NO_TIME) {
		/* One thread has read the completion before another's call returned. */
		free(hash_table_put(&replay->passing, thing_key(THING_EARLY_END, ep->id),
				    (uint32_t)ending.op, memory_copy(&ending, sizeof(ending))));
	} else {
		end_orphan(ep, &ending);
	}
	ep->activity->last_poll = replay->now;
	if (ending.status != FI_ENOMSG)
		activity_completion(ep->activity, replay->now,
				    emitter_in_range(&replay->emitter, replay->now));
	if (flags & END_RECV || ep->endpoint->tx_cq == ep->endpoint->rx_cq)
		ep->latest_end = replay->now;
}

/* A snapshot's note of an operation. One whose start was to be seen, and is not pending, has ended
 * since. */
void calls_pending(struct ep_state *ep, const struct event *event)
{
	uint64_t time = field(event, F_time), number = whole_number(ep, field(event, F_op));
	struct pending_op *call = call_numbered(ep, number);
	bool is_peek = field(event, F_flags) & FLAG_PEEK;

	/* The loop, or its latest peek. efa:wait_peek has told of both. */
	if (!call && is_peek && ep->is_peeking)
		return;
	if (!call &&
	    (!ep->op || !ep->op_after_loss || number < ep->op_after_loss || number > ep->op)) {
		call = start(ep, event, field_op_kind(event),
			     time && time != UINT64_MAX ? moment(ep->replay, event, time) :
							  NO_TIME);
		call->op.tid = 0;
	}
	if (!call)
		return;
	if (!is_peek && call->op.begin > ep->activity->last_op &&
	    (!call->op.tid || ep->replay->host->limit_time))
		activity_resume(ep->activity, call->op.begin);
	call->seen_pending = ep->replay->now;
}

void calls_finish(struct host_replay *replay)
{
	struct pending_op *call;

	for (size_t at = 0; (call = hash_table_next(&replay->calls, &at));)
		give_up(call);
	hash_table_free(&replay->calls, free);
	while ((call = replay->spare_calls)) {
		replay->spare_calls = call->next_waiter;
		free(call);
	}
}
