/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Endpoints that the setup events lack have no process, and so no waits. */

#include "config.h"

#include "model/waits/collect.h"

#include "model/runtime/runtimes.h"
#include "model/sink/activity.h"
#include "model/waits/event.h"
#include "model/waits/transfers.h"

/* By default, a longer send completes only after the peer has posted its receive. */
#define MEDIUM_MESSAGE_MAX 65536

static uint32_t number_if_known(const struct endpoint *endpoint)
{
	return process_of(endpoint)->number ? endpoint->number : PEER_UNSPEC;
}

static struct wait_event new_event(enum wait_event_kind kind, int64_t time,
				   const struct endpoint *endpoint, const struct endpoint *peer)
{
	return (struct wait_event){ time, .endpoint = number_if_known(endpoint),
				    .peer = peer ? number_if_known(peer) : PEER_UNSPEC,
				    .kind = kind };
}

static void add_event(struct wait_collector *collector, const struct wait_event *event)
{
	if (event->endpoint != PEER_UNSPEC && event->time != NO_TIME)
		spool_add(&collector->events, event);
}

static void add_call(struct wait_collector *collector, enum wait_event_kind kind,
		     const struct op *op)
{
	struct wait_event event = new_event(kind, op->begin, op->endpoint, op->peer);

	event.op_kind = op->kind;
	event.has_data = op->flags & FLAG_DATA;
	event.has_failed = op->status > 0;
	event.is_pending = op->end == NO_TIME && !op->maybe_ended;
	event.tid = op->tid;
	event.call.end = op->end;
	event.call.bytes = kind == EVENT_DATA ? op_data_bytes(op) : op->bytes;
	event.call.context = op->context;
	event.call.address = op->address;
	event.call.data = op->flags & FLAG_TAGGED ? op->tag : op->data;
	add_event(collector, &event);
}

static void on_op(void *part, const struct op *op)
{
	struct wait_collector *collector = part;
	const struct emitter *emitter = &collector->emitter;
	const struct runtime *runtime = endpoint_runtime(op->endpoint);
	bool moves_data = op_moves_data(op);

	if (moves_data && !runtime->is_next_stripe && emitter->wants.transfer)
		transfers_emit_op(emitter, op);
	if (moves_data && (runtime->is_next_stripe || (runtime->credits && wants_waits(emitter))))
		add_call(collector, EVENT_DATA, op);
	if (!wants_waits(emitter))
		return;
	if (op_role(op) == ROLE_CREDIT)
		add_call(collector, EVENT_CREDIT, op);
	if (op->follows_loss) {
		struct wait_event loss = new_event(EVENT_LOSS, op->begin, op->endpoint, NULL);

		add_event(collector, &loss);
	}
}

static void on_message(void *part, const struct message *message)
{
	struct wait_event event = new_event(EVENT_MESSAGE_WAIT, message->recv_end - message->shift,
					    message->dst, message->src);

	if (message->waiting_since == NO_TIME ||
	    message->recv_end - message->waiting_since < PAUSE_NS ||
	    has_standing_buffers(message->dst))
		return;
	event.wait.begin = message->waiting_since - message->shift;
	event.wait.ready = message->send_begin;
	event.wait.pause = message->sender_pause;
	event.wait.message = message->id;
	event.wait.tag = message->tag;
	event.is_tagged = message_tag_info(message).is_mpi;
	add_event(part, &event);
}

/* Whether the peer's process had to act, and not just its NIC. A refused call has no kind. */
static bool needs_peer(const struct op *op)
{
	return !op || op->kind == OP_UNKNOWN || op->kind == OP_RECV ||
	       (op->kind == OP_SEND && op->bytes > MEDIUM_MESSAGE_MAX);
}

/* Where there are credits, flows.c finds the waits. */
static bool is_wait(const struct completion_wait *wait)
{
	const struct op *op = wait->op;

	if (endpoint_runtime(wait->endpoint)->credits)
		return false;
	return !has_standing_buffers(wait->endpoint) || (op && op->kind != OP_RECV);
}

static void on_completion_wait(void *part, const struct completion_wait *wait)
{
	struct wait_event event;

	if (!is_wait(wait))
		return;
	event = new_event(EVENT_COMPLETION_WAIT, wait->span.end, wait->endpoint,
			  wait->op ? wait->op->peer : NULL);
	event.wait.begin = wait->span.begin;
	event.wait.ready = needs_peer(wait->op) ? wait->span.end : wait->span.begin;
	event.wait.message = NO_MESSAGE;
	event.wait.tag = wait->op ? wait->op->tag : 0;
	event.is_tagged = wait->op && wait->op->flags & FLAG_TAGGED && op_tag_info(wait->op).is_mpi;
	add_event(part, &event);
}

static struct wait_event new_call_event(enum wait_event_kind kind, const struct mpi_call *call,
					int64_t end)
{
	const struct mpi_args *args = &call->args;

	return (struct wait_event){
		.time = args->span.begin,
		.process = call->site->process->number,
		.kind = kind,
		.mpi = { end, args->comm, args->number, call->bytes, args->peer, args->dest,
			 call->site->number, call->site->kind, call->awaits,
			 call->site->is_blocking, call->polls,
			 .may_compute =
				 call->polls && call->busy_ns < (end - args->span.begin) / 2 },
	};
}

static void on_mpi_call(void *part, const struct mpi_call *call)
{
	struct span span = call->args.span;
	struct wait_event event = new_call_event(EVENT_CALL_ENTER, call, span.end);

	event.mpi.has_return = span.end - span.begin >= PAUSE_NS;
	add_event(part, &event);
	if (!event.mpi.has_return)
		return;
	event.kind = EVENT_CALL_RETURN;
	event.time = span.end;
	event.mpi.other_time = span.begin;
	add_event(part, &event);
}

void wait_collector_add_latest_calls(struct wait_collector *collector,
				     const struct mpi_process *process)
{
	for_each(call, process->calls, process->call_count) {
		bool is_open = call->role == EFA_TP_MPI_ROLE_INSIDE;
		struct wait_event event = new_call_event(
			is_open ? EVENT_CALL_OPEN : EVENT_CALL_LISTED, call, process->read_at);

		if (is_open || call->role == EFA_TP_MPI_ROLE_COLLECTIVE)
			add_event(collector, &event);
	}
}

struct sink wait_collector_sink(const struct emitter *emitter)
{
	return (struct sink){
		.any_op = on_op,
		.message = wants_waits(emitter) ? on_message : NULL,
		.completion_wait = wants_waits(emitter) ? on_completion_wait : NULL,
		.mpi_call = wants_waits(emitter) ? on_mpi_call : NULL,
	};
}
