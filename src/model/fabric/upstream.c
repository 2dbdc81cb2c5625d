/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The events of a libfabric that was built with LTTng. They fire as a call begins, whether or not
 * it is then refused, and later ones name it by its context, or by its peer and msg_id.
 */

#include "config.h"

#include <sys/param.h>

#include "model/fabric/replay.h"

enum upstream_event {
	EV_CLASSIC_CALL,
	EV_CLASSIC_POST,
	EV_CLASSIC_LENGTH,
	EV_CLASSIC_RESULT,
	EV_CLASSIC_DONE,
	EV_RDM_CALL,
	EV_RDM_SEND,
	EV_RDM_HANDSHAKE,
	EV_RDM_POLL,
	EV_RDM_SENT,
	EV_RDM_SEND_END,
	EV_RDM_EXPECTED,
	EV_RDM_UNEXPECTED,
	EV_RDM_MATCHED,
	EV_RDM_READING,
	EV_RDM_RECV_END,
};

struct upstream_op {
	struct op op;
	struct ep_state *ep;
	struct peer_state *peer;
	uint32_t msg_id;
	int64_t packet;
	uint8_t protocol;
	bool is_rdm, posted;
	/* Receives with one context, oldest first. */
	struct upstream_op *next, *last;
};

struct upstream_thread {
	/* The call that it is in, until that has an operation. */
	struct upstream_op call;
	/*
	 * The msg_id and the peer of the send that it is starting, or the context of a direct call.
	 */
	uint64_t starting;
	bool is_starting, next_post_is_handshake;
	int64_t polled;
	uint64_t length;
	int32_t status;
	/* A send whose only packet has gone. If a completion is due, that is the next event. */
	struct upstream_op *eager_send;
};

struct upstream {
	/* By the process and: the thread; the peer and the msg_id; the context. */
	struct hash_table threads, sends, unexpected, receives, others;
	struct arena arena;
};

struct step {
	struct host_replay *replay;
	struct upstream *upstream;
	const struct event *event;
	struct ep_state *ep;
	uint32_t pid;
	struct upstream_thread *thread;
};

static struct upstream_op *copy_of(const struct upstream_op *uop)
{
	return memory_copy(uop, sizeof(*uop));
}

static void finish_op(struct host_replay *replay, struct upstream_op *uop, int64_t end)
{
	uop->op.end = end;
	uop->op.status = end == NO_TIME ? NO_STATUS : MAX(uop->op.status, 0);
	uop->op.maybe_ended = end == NO_TIME && replay->job->is_lossy;
	emit_op_in_range(&replay->emitter, &uop->op);
	free(uop);
}

static void emit_send(struct upstream_op *uop, int64_t packet)
{
	struct match_event *match_event = match_event_add(
		uop->ep->replay, MATCH_SEND, uop->peer ? uop->peer->number : PEER_UNSPEC,
		uop->ep->endpoint->number);

	uop->posted = true;
	match_event->op = uop->op.number = ++uop->ep->op;
	match_event->flags = uop->is_rdm ? MATCH_HAS_MSG_ID : MATCH_UNORDERED;
	match_event->protocol = uop->is_rdm ? PROTOCOL_UNKNOWN : PROTOCOL_DIRECT;
	match_event->msg_id = uop->msg_id;
	match_event->len = uop->op.bytes;
	match_event->packet_time = packet;
	match_event->send.begin = uop->op.begin;
	match_event->send.lost_at = uop->ep->replay->job->is_lossy ? uop->op.begin : NO_TIME;
}

static void finish_tx_op(struct host_replay *replay, struct upstream_op *uop, int64_t end)
{
	if (!uop->posted && uop->op.kind == OP_SEND)
		emit_send(uop, NO_TIME);
	uop->op.number = uop->op.number ?: ++uop->ep->op;
	/* The provider gives no completion to a send without a context. */
	if (!uop->op.context && uop->op.kind != OP_RECV) {
		uop->op.flags |= FLAG_INJECT | FLAG_SILENT;
		end = end == NO_TIME ? uop->op.begin : end;
	}
	finish_op(replay, uop, end);
}

static uint64_t message_key(const struct step *step)
{
	return field(step->event, F_addr) << 32 | (uint32_t)field(step->event, F_msg_id);
}

static struct peer_state *peer_of(const struct step *step)
{
	return lookup_av_peer(step->ep, step->event,
			      MIN(field(step->event, F_addr), PEER_UNSPEC) >= PEER_UNTRACED ?
				      PEER_UNSPEC :
				      field(step->event, F_addr));
}

static void take_call(struct step *step)
{
	struct upstream_op *call = &step->thread->call, *first;
	struct peer_state *peer = peer_of(step);

	*call = (struct upstream_op){
		.op = { step->ep->endpoint, peer ? peer->endpoint : NULL,
			.context = field(step->event, F_msg_ctx), .bytes = NO_SIZE,
			.begin = step->replay->now, .tid = field(step->event, F_vtid),
			.status = NO_STATUS, .kind = step->event->binding->detail },
		.ep = step->ep,
		.peer = peer,
		.packet = NO_TIME,
		.is_rdm = step->event->binding->kind == EV_RDM_CALL,
	};
	step->thread->starting = field(step->event, F_addr) << 32;
	step->thread->is_starting = !call->is_rdm;
	if (!call->is_rdm || call->op.kind == OP_SEND)
		return;
	/* A context is free again only if its call was refused. */
	if (call->op.kind != OP_RECV) {
		call = copy_of(call);
		if (call->op.context)
			free(hash_table_put(&step->upstream->others, step->pid, call->op.context,
					    call));
		else
			finish_tx_op(step->replay, call, NO_TIME);
		return;
	}
	call = copy_of(call);
	call->op.number = ++step->ep->op;
	first = hash_table_get(&step->upstream->receives, step->pid, call->op.context);
	if (first)
		first->last->next = call;
	else
		hash_table_put(&step->upstream->receives, step->pid, call->op.context,
			       first = call);
	first->last = call;
}

/* A refused send gives its msg_id back. */
static void take_send(struct step *step)
{
	struct upstream_thread *thread = step->thread;
	struct upstream_op *uop, *other;

	if (!thread->call.is_rdm || thread->call.op.kind != OP_SEND)
		return;
	uop = copy_of(&thread->call);
	thread->call.op.kind = OP_UNKNOWN;
	uop->msg_id = field(step->event, F_msg_id);
	uop->op.bytes = field(step->event, F_total_len);
	thread->starting |= uop->msg_id;
	thread->is_starting = true;
	other = hash_table_put(&step->upstream->sends, step->pid, thread->starting, uop);
	if (other && other->posted)
		finish_tx_op(step->replay, other, NO_TIME);
	else
		free(other);
}

/* On efa-direct, a post is the sign that the call was accepted, and its wr_id is the context. */
static void take_direct_post(struct step *step)
{
	struct upstream_op *uop, *other;

	if (step->thread->call.op.context &&
	    field(step->event, F_wr_id) != step->thread->call.op.context)
		return;
	uop = copy_of(&step->thread->call);
	if (uop->op.kind == OP_SEND)
		emit_send(uop, step->replay->now);
	else
		uop->op.number = ++step->ep->op;
	if (!uop->op.context && uop->op.kind != OP_RECV)
		return finish_tx_op(step->replay, uop, step->replay->now);
	other = hash_table_put(&step->upstream->others, step->pid, uop->op.context, uop);
	if (other)
		finish_op(step->replay, other, NO_TIME);
}

static void take_post(struct step *step)
{
	struct upstream_thread *thread = step->thread;
	uint64_t context = field(step->event, F_context);
	bool is_send = step->event->binding->detail == OP_SEND;
	struct upstream_op *uop;

	if (is_send && thread->next_post_is_handshake) {
		thread->next_post_is_handshake = false;
	} else if (thread->is_starting && !thread->call.is_rdm) {
		thread->is_starting = false;
		if (step->event->binding->detail == thread->call.op.kind)
			take_direct_post(step);
	} else if (is_send && thread->is_starting) {
		uop = hash_table_get(&step->upstream->sends, step->pid, thread->starting);
		thread->is_starting = false;
		if (uop && !uop->posted && uop->op.context == context)
			emit_send(uop, step->replay->now);
	} else if (is_send && context) {
		/* What a receive sends is a CTS, unless it reads. */
		uop = hash_table_get(&step->upstream->receives, step->pid, context);
		if (uop && uop->protocol == PROTOCOL_MEDIUM)
			uop->protocol = PROTOCOL_LONGCTS;
	}
}

static struct match_event *emit_recv(struct step *step, const struct upstream_op *uop,
				     const struct peer_state *peer)
{
	const struct endpoint *endpoint = step->ep->endpoint;
	struct match_event *match_event =
		match_event_add(step->replay, MATCH_RECV, endpoint->number,
				peer ? peer->number : endpoint->only_sender);

	match_event->op = uop->op.number;
	match_event->len = uop->op.bytes;
	match_event->packet_time = uop->packet;
	match_event->protocol = uop->protocol;
	match_event->receive.begin = match_event->receive.returned = match_event->receive.asked =
		uop->op.begin;
	match_event->receive.end = step->replay->now;
	match_event->receive.idle = NO_TIME;
	return match_event;
}

static void take_direct_end(struct step *step)
{
	struct upstream_op *uop =
		hash_table_get(&step->upstream->others, step->pid, field(step->event, F_wr_id));

	if (!uop || uop->is_rdm)
		return;
	hash_table_remove(&step->upstream->others, step->pid, uop->op.context);
	uop->op.status = step->thread->status ? FI_EIO : 0;
	if (uop->op.kind == OP_RECV && !uop->op.status) {
		uop->op.bytes = step->thread->length;
		uop->packet = step->replay->now;
		emit_recv(step, uop, NULL);
	}
	step->thread->length = NO_SIZE;
	step->thread->status = 0;
	finish_op(step->replay, uop, step->replay->now);
}

static void set_tag(struct upstream_op *uop, const struct event *event, bool tagged)
{
	uop->op.flags |= tagged ? FLAG_TAGGED : 0;
	uop->op.tag = tagged ? field(event, F_tag) : 0;
}

static void take_sent(struct step *step)
{
	const struct packet_type *type = &packet_types[(uint8_t)field(step->event, F_pkt_type)];
	struct upstream_op *uop =
		type->kind == OP_SEND ?
			hash_table_get(&step->upstream->sends, step->pid, message_key(step)) :
			NULL;

	if (!uop)
		return;
	set_tag(uop, step->event, type->tagged);
	if (!uop->posted)
		emit_send(uop, NO_TIME);
	if (!uop->op.context)
		finish_tx_op(
			step->replay,
			hash_table_remove(&step->upstream->sends, step->pid, message_key(step)),
			NO_TIME);
	else if (type->protocol == PROTOCOL_EAGER && strncmp(type->name, "DC_", strlen("DC_")) != 0)
		step->thread->eager_send =
			hash_table_remove(&step->upstream->sends, step->pid, message_key(step));
}

static void take_send_end(struct step *step)
{
	struct upstream_op *uop =
		hash_table_remove(&step->upstream->others, step->pid, field(step->event, F_ctx));

	if (uop)
		uop->op.bytes = field(step->event, F_total_len);
	else
		uop = hash_table_remove(&step->upstream->sends, step->pid, message_key(step));
	if (uop)
		finish_tx_op(step->replay, uop, step->replay->now);
}

static void take_match(struct step *step)
{
	struct upstream_op *uop =
		hash_table_get(&step->upstream->receives, step->pid, field(step->event, F_ctx));
	const struct event *event = step->event;

	if (!uop)
		return;
	if (event->binding->kind == EV_RDM_READING) {
		uop->protocol = event->binding->detail;
	} else if (event->binding->kind == EV_RDM_MATCHED) {
		uop->protocol = field(event, F_size) == field(event, F_total_len) ? PROTOCOL_EAGER :
										    PROTOCOL_MEDIUM;
	} else {
		uop->packet = step->thread->polled;
		uop->op.flags |= event->binding->detail;
	}
}

static void take_unexpected(struct step *step)
{
	struct upstream_op arrival = { .packet = step->thread->polled,
				       .op.flags = step->event->binding->detail };

	if (has_field(step->event, F_addr))
		free(hash_table_put(&step->upstream->unexpected, step->pid, message_key(step),
				    copy_of(&arrival)));
}

static void take_receive_end(struct step *step)
{
	const struct event *event = step->event;
	struct upstream_op *uop =
		hash_table_remove(&step->upstream->receives, step->pid, field(event, F_ctx));
	struct upstream_op *arrival =
		hash_table_remove(&step->upstream->unexpected, step->pid, message_key(step));
	struct peer_state *peer = peer_of(step);
	struct match_event *match_event;

	if (!uop)
		uop = copy_of(&(struct upstream_op){ .op = { step->ep->endpoint,
							     .context = field(event, F_ctx),
							     .begin = NO_TIME, .kind = OP_RECV },
						     .packet = NO_TIME });
	if (uop->next) {
		uop->next->last = uop->last;
		hash_table_put(&step->upstream->receives, step->pid, uop->op.context, uop->next);
	}
	uop->packet = arrival ? arrival->packet : uop->packet;
	uop->op.bytes = field(event, F_total_len);
	uop->op.peer = peer ? peer->endpoint : NULL;
	set_tag(uop, event, uop->op.flags || (arrival && arrival->op.flags) || field(event, F_tag));
	match_event = emit_recv(step, uop, peer);
	match_event->flags = peer ? MATCH_HAS_MSG_ID : MATCH_FAILED;
	match_event->msg_id = field(event, F_msg_id);
	match_event->traffic = uop->op.flags & FLAG_TAGGED;
	match_event->tag = uop->op.tag;
	finish_op(step->replay, uop, step->replay->now);
	free(arrival);
}

static void take(struct step *step)
{
	struct upstream_thread *thread = step->thread;

	switch (step->event->binding->kind) {
	case EV_CLASSIC_CALL:
	case EV_RDM_CALL:
		return take_call(step);
	case EV_RDM_SEND:
		return take_send(step);
	case EV_CLASSIC_POST:
		return take_post(step);
	case EV_CLASSIC_DONE:
		return take_direct_end(step);
	case EV_RDM_SENT:
		return take_sent(step);
	case EV_RDM_SEND_END:
		return take_send_end(step);
	case EV_RDM_UNEXPECTED:
		return take_unexpected(step);
	case EV_RDM_RECV_END:
		return take_receive_end(step);
	case EV_CLASSIC_LENGTH:
		thread->call.op.bytes = field(step->event, F_length);
		break;
	case EV_CLASSIC_RESULT:
		thread->length = field(step->event, F_length);
		thread->status = field(step->event, F_status);
		break;
	case EV_RDM_HANDSHAKE:
		thread->next_post_is_handshake = true;
		break;
	case EV_RDM_POLL:
		thread->polled = step->replay->now;
		thread->is_starting = false;
		break;
	default:
		take_match(step);
	}
}

static void finish_eager_send(struct host_replay *replay, struct upstream_thread *thread,
			      bool has_completion)
{
	if (!thread->eager_send)
		return;
	thread->eager_send->op.flags |= has_completion ? 0 : FLAG_SILENT;
	finish_tx_op(replay, thread->eager_send,
		     has_completion ? replay->now :
				      MAX(thread->polled, thread->eager_send->op.begin));
	thread->eager_send = NULL;
}

static void on_event(void *state, const struct event *event)
{
	struct host_replay *replay = state;
	struct step step = { replay,
			     replay->upstream =
				     replay->upstream ?: memory_zalloc(1, sizeof(struct upstream)),
			     event, .pid = event_pid(event) };

	step.ep = lookup_ep(replay, step.pid, event);
	step.ep->activity->last_event = replay->now;
	activity_call(step.ep->activity, replay->now, replay->now, false);
	step.thread = hash_table_get(&step.upstream->threads, step.pid, field(event, F_vtid));
	if (!step.thread) {
		step.thread = arena_new(&step.upstream->arena, struct upstream_thread);
		*step.thread = (struct upstream_thread){ .polled = NO_TIME, .length = NO_SIZE };
		hash_table_put(&step.upstream->threads, step.pid, field(event, F_vtid),
			       step.thread);
	}
	finish_eager_send(replay, step.thread, event->binding->kind == EV_RDM_SEND_END);
	take(&step);
}

static const struct event_rule rules[] = {
	{ "efa:send_begin_msg_context", on_event, EV_CLASSIC_CALL, .detail = OP_SEND },
	{ "efa:recv_begin_msg_context", on_event, EV_CLASSIC_CALL, .detail = OP_RECV },
	{ "efa:read_begin_msg_context", on_event, EV_CLASSIC_CALL, .detail = OP_READ },
	{ "efa:write_begin_msg_context", on_event, EV_CLASSIC_CALL, .detail = OP_WRITE },
	{ "efa_rdm:send_begin_msg_context", on_event, EV_RDM_CALL, .detail = OP_SEND },
	{ "efa_rdm:recv_begin_msg_context", on_event, EV_RDM_CALL, .detail = OP_RECV },
	{ "efa_rdm:read_begin_msg_context", on_event, EV_RDM_CALL, .detail = OP_READ },
	{ "efa_rdm:write_begin_msg_context", on_event, EV_RDM_CALL, .detail = OP_WRITE },
	{ "efa:post_send", on_event, EV_CLASSIC_POST, .detail = OP_SEND },
	{ "efa:post_recv", on_event, EV_CLASSIC_POST, .detail = OP_RECV },
	{ "efa:post_read", on_event, EV_CLASSIC_POST, .detail = OP_READ },
	{ "efa:post_write", on_event, EV_CLASSIC_POST, .detail = OP_WRITE },
	{ "efa:data_path_direct_post_send", on_event, .kind = EV_CLASSIC_LENGTH },
	{ "efa:data_path_direct_process_completion", on_event, .kind = EV_CLASSIC_RESULT },
	{ "efa:handle_completion efa:handle_tx_completion efa:handle_rx_completion", on_event,
	  .kind = EV_CLASSIC_DONE },
	{ "efa_rdm:send_begin", on_event, .kind = EV_RDM_SEND },
	{ "efa_rdm:trigger_handshake_begin efa_rdm:post_handshake_begin", on_event,
	  .kind = EV_RDM_HANDSHAKE },
	{ "efa_rdm:poll_cq", on_event, .kind = EV_RDM_POLL },
	{ "efa_rdm:poll_cq_ope", on_event, .kind = EV_RDM_SENT },
	{ "efa_rdm:send_end", on_event, .kind = EV_RDM_SEND_END },
	{ "efa_rdm:msg_match_expected_tagged", on_event, EV_RDM_EXPECTED, .detail = FLAG_TAGGED },
	{ "efa_rdm:msg_match_expected_nontagged", on_event, .kind = EV_RDM_EXPECTED },
	{ "efa_rdm:msg_recv_unexpected_tagged", on_event, EV_RDM_UNEXPECTED,
	  .detail = FLAG_TAGGED },
	{ "efa_rdm:msg_recv_unexpected_nontagged", on_event, .kind = EV_RDM_UNEXPECTED },
	{ "efa_rdm:rx_pke_proc_matched_msg_begin", on_event, .kind = EV_RDM_MATCHED },
	{ "efa_rdm:longread_read_posted", on_event, EV_RDM_READING, .detail = PROTOCOL_LONGREAD },
	{ "efa_rdm:runtread_read_posted", on_event, EV_RDM_READING, .detail = PROTOCOL_RUNTREAD },
	{ "efa_rdm:recv_end", on_event, .kind = EV_RDM_RECV_END },
	{ 0 },
};

const struct event_source upstream_source = { rules, EFA_FIELDS };

void upstream_finish(struct host_replay *replay)
{
	struct upstream *upstream = replay->upstream;
	struct upstream_thread *thread;
	struct upstream_op *uop;

	if (!upstream)
		return;
	for (size_t at = 0; (thread = hash_table_next(&upstream->threads, &at));)
		finish_eager_send(replay, thread, false);
	for (size_t at = 0; (uop = hash_table_next(&upstream->sends, &at));)
		finish_tx_op(replay, uop, NO_TIME);
	for (size_t at = 0; (uop = hash_table_next(&upstream->others, &at));)
		finish_tx_op(replay, uop, NO_TIME);
	for (size_t at = 0; (uop = hash_table_next(&upstream->receives, &at));) {
		for (struct upstream_op *next; uop; uop = next) {
			next = uop->next;
			finish_op(replay, uop, NO_TIME);
		}
	}
	hash_table_free(&upstream->threads, NULL);
	hash_table_free(&upstream->sends, NULL);
	hash_table_free(&upstream->others, NULL);
	hash_table_free(&upstream->receives, NULL);
	hash_table_free(&upstream->unexpected, free);
	arena_free(&upstream->arena);
	free(upstream);
}
