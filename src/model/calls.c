/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Operations, from their start to their end. */

#include "config.h"

#include <sys/param.h>

#include "model/scribe.h"

/* Events give the low 32 bits of a number that is near the latest. */
static uint64_t whole_number(const struct port *port, uint32_t op)
{
	int64_t number = port->op + (int32_t)(op - (uint32_t)port->op);

	return !op ? 0 : number > 0 && port->op ? (uint64_t)number : op;
}

struct call *call_numbered(const struct port *port, uint32_t op)
{
	return hash_table_get(&port->scribe->calls, port->id, op);
}

void call_release(struct call *call)
{
	struct scribe *scribe = call->port->scribe;

	if (call->open || call->listed)
		return;
	if (call->indexed)
		hash_table_remove(&scribe->calls, call->port->id, (uint32_t)call->op.number);
	call->next_waiter = scribe->spare_calls;
	scribe->spare_calls = call;
}

static void give_up(struct call *call)
{
	call->op.maybe_ended = call->op.flags & FLAG_UNTRACKED ||
			       call->port->lost_at > MAX(call->returned, call->seen_pending);
	if (call->open)
		outlet_op(&call->port->scribe->outlet, &call->op);
	call->open = false;
}

static struct call *start(struct port *port, const struct event *event, enum op_kind kind,
			  int64_t begin)
{
	struct call *call = port->scribe->spare_calls ?: memory_zalloc(1, sizeof(*call)), *other;
	struct op *op = &call->op;

	port->scribe->spare_calls = call->next_waiter;
	memory_clear(call, sizeof(*call));
	call->open = call->indexed = true;
	op->end = NO_TIME;
	op->status = NO_STATUS;
	call->port = port;
	call->channel = channel_at_address(port, event, field(event, F_peer));
	call->data = field(event, F_data);
	call->returned = port->scribe->now;
	op->endpoint = port->endpoint;
	op->peer = call->channel ? call->channel->endpoint : NULL;
	op->number = whole_number(port, field(event, F_op));
	op->context = field(event, F_context);
	op->flags = field(event, F_flags);
	op->tag = op->flags & FLAG_TAGGED ? field(event, F_tag) : 0;
	op->ignore = op->flags & FLAG_TAGGED ? field(event, F_ignore) : 0;
	op->bytes = endpoint_payload(port->endpoint, kind, field(event, F_len));
	op->begin = begin;
	op->tid = field(event, F_vtid);
	op->kind = kind;
	other = hash_table_put(&port->scribe->calls, port->id, (uint32_t)op->number, call);
	if (other) {
		other->indexed = false;
		give_up(other);
		call_release(other);
	}
	return call;
}

static void end(struct port *port, struct call *call, const struct ending *ending)
{
	struct op *op = &call->op;
	bool goes_on =
		op->kind == OP_RECV && op->flags & FLAG_MULTI_RECV && ending->flags & END_OPEN;

	if (op->kind != OP_RECV) {
		sending_end(port, call, ending);
	} else {
		receiving_end(port, call, ending);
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
	outlet_op(&port->scribe->outlet, op);
	call->open = false;
	call_release(call);
}

void calls_begin(struct port *port, const struct event *event)
{
	struct scribe *scribe = port->scribe;
	struct call *call = start(port, event, event->shape->detail, moment32(scribe, event));
	struct op *op = &call->op;
	struct ending *early =
		port->threaded ?
			hash_table_remove(&scribe->passing, thing_key(THING_EARLY_END, port->id),
					  (uint32_t)op->number) :
			NULL;

	if (!(op->flags & FLAG_PEEK))
		pace_call(port->pace, op->begin, scribe->now,
			  outlet_wants(&scribe->outlet, op->begin));
	port->op = MAX(port->op, op->number);
	port->receives_begun += op->kind == OP_RECV;
	port->op_after_loss = port->op_after_loss ?: op->number;
	if (op->kind == OP_RECV)
		receiving_begin(call);
	else
		sending_begin(call);
	if (early) {
		end(port, call, early);
		free(early);
	} else if (op->flags & FLAG_SILENT) {
		op->end = scribe->now;
		op->status = op->flags & FLAG_INJECT ? 0 : NO_STATUS;
		outlet_op(&scribe->outlet, op);
		call->open = false;
		call_release(call);
	}
}

static void end_orphan(struct port *port, const struct ending *ending)
{
	bool received = ending->flags & END_RECV;

	if (received)
		receiving_end(port, NULL, ending);
	else
		sending_end(port, NULL, ending);
	if (!ending->remote_write)
		outlet_op(&port->scribe->outlet,
			  &(struct op){ .endpoint = port->endpoint,
					.peer = ending->channel ? ending->channel->endpoint : NULL,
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

void calls_end(struct port *port, const struct event *event)
{
	struct scribe *scribe = port->scribe;
	uint16_t flags = field(event, F_flags);
	bool remote_write = event->shape->kind == EV_REMOTE_WRITE;
	struct ending ending = {
		.op = whole_number(port, field(event, F_op)),
		.tag = field(event, F_tag),
		.data = field(event, F_data),
		.len = endpoint_payload(port->endpoint,
					flags & END_RECV && !remote_write ? OP_RECV : OP_WRITE,
					field(event, F_len)),
		.context = field(event, F_context),
		.channel = channel_at_address(port, event, field(event, F_peer)),
		.time = scribe->now,
		.status = field(event, F_status) & INT32_MAX,
		.vendor = field(event, F_vendor),
		.flags = flags,
		.kind = event_op_kind(event),
		.remote_write = remote_write,
	};
	struct call *call = call_numbered(port, ending.op);

	if (call && call->open) {
		end(port, call, &ending);
	} else if (ending.op && !call && port->threaded && port->lost_at == NO_TIME) {
		/* One thread has read the completion before another's call returned. */
		free(hash_table_put(&scribe->passing, thing_key(THING_EARLY_END, port->id),
				    (uint32_t)ending.op, memory_copy(&ending, sizeof(ending))));
	} else {
		end_orphan(port, &ending);
	}
	port->pace->polled = scribe->now;
	if (ending.status != FI_ENOMSG)
		pace_wake(port->pace, scribe->now, outlet_wants(&scribe->outlet, scribe->now));
	if (flags & END_RECV || port->endpoint->tx_queue == port->endpoint->rx_queue)
		port->latest_end = scribe->now;
}

/* A snapshot's note of an operation. One whose start was to be seen, and is not pending, has ended
 * since. */
void calls_pending(struct port *port, const struct event *event)
{
	uint64_t time = field(event, F_time), number = whole_number(port, field(event, F_op));
	struct call *call = call_numbered(port, number);
	bool is_peek = field(event, F_flags) & FLAG_PEEK;

	/* The loop, or its latest peek. efa:wait_peek has told of both. */
	if (!call && is_peek && port->is_peeking)
		return;
	if (!call && (!port->op || !port->op_after_loss || number < port->op_after_loss ||
		      number > port->op)) {
		call = start(port, event, event_op_kind(event),
			     time && time != UINT64_MAX ? moment(port->scribe, event, time) :
							  NO_TIME);
		call->op.tid = 0;
	}
	if (!call)
		return;
	if (!is_peek && call->op.begin > port->pace->active &&
	    (!call->op.tid || port->scribe->host->limited))
		pace_resume(port->pace, call->op.begin);
	call->seen_pending = port->scribe->now;
}

void calls_finish(struct scribe *scribe)
{
	struct call *call;

	for (size_t at = 0; (call = hash_table_next(&scribe->calls, &at));)
		give_up(call);
	hash_table_free(&scribe->calls, free);
	while ((call = scribe->spare_calls)) {
		scribe->spare_calls = call->next_waiter;
		free(call);
	}
}
