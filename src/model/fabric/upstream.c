/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * These events name no endpoint, so each process counts as one, whose ID is its pid. The event of a
 * call fires as the call begins, whether or not libfabric then refuses it. What became of the call
 * shows in the thread's next events. Later events name the operation by its context, or by its peer
 * and msg_id. An RDM operation fires these, where all but efa:post_send are of efa_rdm:
 *
 *   send     send_begin_msg_context, send_begin, efa:post_send, poll_cq, poll_cq_ope, send_end
 *   receive  recv_begin_msg_context; poll_cq, then msg_match_expected_* or msg_recv_unexpected_*;
 *            rx_pke_proc_matched_msg_begin, recv_end
 *
 * On efa-direct, an operation is one work request, whose wr_id is the context. It fires
 * efa:*_begin_msg_context, efa:post_* and efa:handle_*completion. The efa:data_path_direct_* events
 * come just before the last two, and add the length and the status.
 */

#include "config.h"

#include "model/fabric/upstream.h"

#include <stdlib.h>
#include <sys/param.h>

#include "model/fabric/lookup.h"
#include "model/fabric/match_output.h"

struct upstream_op {
	/* The record for the sinks. */
	struct op op;
	struct ep_state *ep;
	/* NULL if the call names no peer. */
	struct peer_state *peer;
	/* Of an RDM send. */
	uint32_t msg_id;
	/* Of a receive: when its message's first packet was polled, or NO_TIME. */
	int64_t packet_time;
	/* Of a receive: an enum protocol. */
	uint8_t protocol;
	/* False on efa-direct. */
	bool is_rdm;
	/* MATCH_SEND has been emitted. */
	bool is_emitted;
	/* RDM receives with one context form a list, oldest first. Only its head has `last`. */
	struct upstream_op *next, *last;
};

/* The first packet of a message that arrived before its receive was posted. */
struct unexpected_packet {
	int64_t time;
	bool is_tagged;
};

struct upstream_thread {
	struct upstream *upstream;
	struct ep_state *ep;
	/* The thread's latest call. It is copied once it needs to outlast the next one. */
	struct upstream_op call;
	/* The key in upstream.sends of that call's send. */
	uint64_t send_key;
	/* The thread's next post may be the first one of that call. */
	bool awaits_post;
	/* The thread's next efa:post_send is for a handshake, and not for that call. */
	bool next_post_is_handshake;
	/* When the thread last polled a completion from the NIC, or NO_TIME. */
	int64_t poll_time;
	/* From data path direct: the length, or NO_SIZE, and the status of the next completion. */
	uint64_t completion_len;
	int32_t completion_status;
	/* A send whose only packet has just completed. If it has a send_end, that comes next. */
	struct upstream_op *eager_send;
};

/* The first word of each key is the pid. */
struct upstream {
	/* By thread ID, each struct upstream_thread. */
	struct hash_table threads;
	/* By message_key(), each RDM send. */
	struct hash_table sends;
	/* By context, the first of a list of RDM receives. */
	struct hash_table recvs;
	/* By context, RDM reads and writes, and all operations of efa-direct. */
	struct hash_table other_ops;
	/* By message_key(), each struct unexpected_packet. */
	struct hash_table unexpected;
};

static uint64_t message_key(const struct event *event)
{
	return field(event, F_addr) << 32 | (uint32_t)field(event, F_msg_id);
}

static struct peer_state *peer_of(struct ep_state *ep, const struct event *event)
{
	uint64_t address = field(event, F_addr);

	return address < PEER_UNTRACED ? lookup_av_peer(ep, event, address) : NULL;
}

static struct upstream_op *copy_of(const struct upstream_op *uop)
{
	return memory_copy(uop, sizeof(*uop));
}

/* The events have no operation numbers, so the replay counts them. */
static void assign_number(struct upstream_op *uop)
{
	uop->op.number = ++uop->ep->ops.last_number;
}

static void set_tag(struct upstream_op *uop, const struct event *event, bool is_tagged)
{
	uop->op.flags |= is_tagged ? FLAG_TAGGED : 0;
	uop->op.tag = is_tagged ? field(event, F_tag) : 0;
}

/* `packet_time` is when the first packet was posted, or NO_TIME. */
static void emit_send(struct upstream_op *send, int64_t packet_time)
{
	struct match_event *match_event = match_event_add(
		send->ep->replay, MATCH_SEND, send->peer ? send->peer->number : PEER_UNSPEC,
		send->ep->endpoint->number);

	send->is_emitted = true;
	assign_number(send);
	match_event->op = send->op.number;
	match_event->flags = send->is_rdm ? MATCH_HAS_MSG_ID : MATCH_UNORDERED;
	match_event->protocol = send->is_rdm ? PROTOCOL_UNKNOWN : PROTOCOL_DIRECT;
	match_event->msg_id = send->msg_id;
	match_event->len = send->op.bytes;
	match_event->packet_time = packet_time;
	match_event->send.begin = send->op.begin;
	match_event->send.lost_at = send->ep->replay->job->is_lossy ? send->op.begin : NO_TIME;
}

static struct match_event *emit_recv(const struct upstream_op *recv,
				     const struct peer_state *sender)
{
	struct host_replay *replay = recv->ep->replay;
	const struct endpoint *endpoint = recv->ep->endpoint;
	struct match_event *match_event =
		match_event_add(replay, MATCH_RECV, endpoint->number,
				sender ? sender->number : endpoint->only_sender);

	match_event->op = recv->op.number;
	match_event->len = recv->op.bytes;
	match_event->packet_time = recv->packet_time;
	match_event->protocol = recv->protocol;
	match_event->receive.begin = match_event->receive.returned =
		match_event->receive.take_begin = recv->op.begin;
	match_event->receive.end = replay->now;
	match_event->receive.cq_empty_at = NO_TIME;
	return match_event;
}

/* Emits the operation to the sinks, and frees it. `end` is NO_TIME if it did not complete. */
static void finish_op(struct upstream_op *uop, int64_t end)
{
	const struct host_replay *replay = uop->ep->replay;

	uop->op.end = end;
	uop->op.status = end == NO_TIME ? NO_STATUS : MAX(uop->op.status, 0);
	uop->op.maybe_ended = end == NO_TIME && replay->job->is_lossy;
	emit_op_in_range(&replay->emitter, &uop->op);
	free(uop);
}

/* The same, but first adds what a send, read or write may lack: MATCH_SEND, and a number. */
static void finish_tx_op(struct upstream_op *uop, int64_t end)
{
	if (!uop->is_emitted && uop->op.kind == OP_SEND)
		emit_send(uop, NO_TIME);
	if (!uop->op.number)
		assign_number(uop);
	/* An operation without a context gets no completion, so it counts as injected. */
	if (!uop->op.context && uop->op.kind != OP_RECV) {
		uop->op.flags |= FLAG_INJECT | FLAG_SILENT;
		end = end == NO_TIME ? uop->op.begin : end;
	}
	finish_op(uop, end);
}

static void finish_eager_send(struct upstream_thread *thread, bool has_completion)
{
	struct upstream_op *send = thread->eager_send;

	if (!send)
		return;
	thread->eager_send = NULL;
	send->op.flags |= has_completion ? 0 : FLAG_SILENT;
	finish_tx_op(send, has_completion ? thread->ep->replay->now :
					    MAX(thread->poll_time, send->op.begin));
}

static struct upstream_thread *thread_of(struct ep_state *ep, uint64_t tid)
{
	struct host_replay *replay = ep->replay;
	struct upstream_thread *thread;

	if (!replay->upstream)
		replay->upstream = arena_new(&replay->arena, struct upstream);
	thread = hash_table_get(&replay->upstream->threads, ep->id, tid);
	if (!thread) {
		thread = arena_new(&replay->arena, struct upstream_thread);
		thread->upstream = replay->upstream;
		thread->ep = ep;
		thread->poll_time = NO_TIME;
		thread->completion_len = NO_SIZE;
		hash_table_put(&replay->upstream->threads, ep->id, tid, thread);
	}
	return thread;
}

/* Records that the event's process is active, and returns the event's thread. */
static struct upstream_thread *active_thread(struct host_replay *replay, const struct event *event)
{
	struct ep_state *ep = lookup_ep(replay, event_pid(event), event);

	ep->activity->last_event = replay->now;
	activity_call(ep->activity, replay->now, replay->now, false);
	return thread_of(ep, field(event, F_vtid));
}

/* The first step for each event but efa_rdm:send_end. Returns the event's thread. */
static struct upstream_thread *begin_event(struct host_replay *replay, const struct event *event)
{
	struct upstream_thread *thread = active_thread(replay, event);

	finish_eager_send(thread, false);
	return thread;
}

static void begin_call(struct upstream_thread *thread, const struct event *event, bool is_rdm)
{
	struct ep_state *ep = thread->ep;
	struct peer_state *peer = peer_of(ep, event);

	thread->call = (struct upstream_op){
		.op = { ep->endpoint, peer ? peer->endpoint : NULL,
			.context = field(event, F_msg_ctx), .bytes = NO_SIZE,
			.begin = ep->replay->now, .tid = field(event, F_vtid), .status = NO_STATUS,
			.kind = event->binding->kind },
		.ep = ep,
		.peer = peer,
		.packet_time = NO_TIME,
		.is_rdm = is_rdm,
	};
	thread->send_key = field(event, F_addr) << 32;
	thread->awaits_post = !is_rdm;
}

static void on_direct_call(void *state, const struct event *event)
{
	begin_call(begin_event(state, event), event, false);
}

static void on_direct_post_length(void *state, const struct event *event)
{
	begin_event(state, event)->call.op.bytes = field(event, F_length);
}

/* On efa-direct, the post shows that libfabric has accepted the call. */
static void accept_direct_call(struct upstream_thread *thread, const struct event *event)
{
	int64_t now = thread->ep->replay->now;
	struct upstream_op *uop, *displaced;

	if (thread->call.op.context && field(event, F_wr_id) != thread->call.op.context)
		return;
	uop = copy_of(&thread->call);
	if (uop->op.kind == OP_SEND)
		emit_send(uop, now);
	else
		assign_number(uop);
	if (!uop->op.context && uop->op.kind != OP_RECV) {
		finish_tx_op(uop, now);
		return;
	}
	displaced =
		hash_table_put(&thread->upstream->other_ops, thread->ep->id, uop->op.context, uop);
	if (displaced)
		finish_op(displaced, NO_TIME);
}

static void on_direct_result(void *state, const struct event *event)
{
	struct upstream_thread *thread = begin_event(state, event);

	thread->completion_len = field(event, F_length);
	thread->completion_status = field(event, F_status);
}

static void on_direct_completion(void *state, const struct event *event)
{
	struct host_replay *replay = state;
	struct upstream_thread *thread = begin_event(replay, event);
	struct hash_table *ops = &thread->upstream->other_ops;
	struct upstream_op *uop = hash_table_get(ops, thread->ep->id, field(event, F_wr_id));

	if (!uop || uop->is_rdm)
		return;
	hash_table_remove(ops, thread->ep->id, uop->op.context);
	uop->op.status = thread->completion_status ? FI_EIO : 0;
	if (uop->op.kind == OP_RECV && !uop->op.status) {
		uop->op.bytes = thread->completion_len;
		uop->packet_time = replay->now;
		emit_recv(uop, NULL);
	}
	thread->completion_len = NO_SIZE;
	thread->completion_status = 0;
	finish_op(uop, replay->now);
}

/* Returns the oldest pending RDM receive with the context, or NULL. */
static struct upstream_op *find_recv(const struct upstream_thread *thread, uint64_t context)
{
	return hash_table_get(&thread->upstream->recvs, thread->ep->id, context);
}

/* The same, but also removes the receive. */
static struct upstream_op *remove_recv(struct upstream_thread *thread, uint64_t context)
{
	struct hash_table *recvs = &thread->upstream->recvs;
	struct upstream_op *recv = hash_table_remove(recvs, thread->ep->id, context);

	if (recv && recv->next) {
		recv->next->last = recv->last;
		hash_table_put(recvs, thread->ep->id, context, recv->next);
	}
	return recv;
}

/* The send is kept only at efa_rdm:send_begin, which has its msg_id. */
static void on_send_call(void *state, const struct event *event)
{
	begin_call(begin_event(state, event), event, true);
}

static void on_recv_call(void *state, const struct event *event)
{
	struct upstream_thread *thread = begin_event(state, event);
	struct upstream_op *recv, *first;

	begin_call(thread, event, true);
	recv = copy_of(&thread->call);
	assign_number(recv);
	first = find_recv(thread, recv->op.context);
	if (first) {
		first->last->next = recv;
	} else {
		first = recv;
		hash_table_put(&thread->upstream->recvs, thread->ep->id, recv->op.context, first);
	}
	first->last = recv;
}

static void on_rma_call(void *state, const struct event *event)
{
	struct upstream_thread *thread = begin_event(state, event);
	struct upstream_op *uop;

	begin_call(thread, event, true);
	uop = copy_of(&thread->call);
	/* If a pending operation has the same context, its call was refused, and it is dropped. */
	if (uop->op.context)
		free(hash_table_put(&thread->upstream->other_ops, thread->ep->id, uop->op.context,
				    uop));
	else
		finish_tx_op(uop, NO_TIME);
}

static void on_send_begin(void *state, const struct event *event)
{
	struct upstream_thread *thread = begin_event(state, event);
	struct upstream_op *send, *displaced;

	if (!thread->call.is_rdm || thread->call.op.kind != OP_SEND)
		return;
	send = copy_of(&thread->call);
	thread->call.op.kind = OP_UNKNOWN;
	send->msg_id = field(event, F_msg_id);
	send->op.bytes = field(event, F_total_len);
	thread->send_key |= send->msg_id;
	thread->awaits_post = true;
	displaced =
		hash_table_put(&thread->upstream->sends, thread->ep->id, thread->send_key, send);
	/* The provider reuses the msg_id of a send that it refused. Such a send is dropped. */
	if (displaced && displaced->is_emitted)
		finish_tx_op(displaced, NO_TIME);
	else
		free(displaced);
}

static void on_handshake(void *state, const struct event *event)
{
	begin_event(state, event)->next_post_is_handshake = true;
}

/* Both RDM and efa-direct fire these events. */
static void on_post(void *state, const struct event *event)
{
	struct host_replay *replay = state;
	struct upstream_thread *thread = begin_event(replay, event);
	uint64_t context = field(event, F_context);
	bool is_send = event->binding->kind == OP_SEND;
	struct upstream_op *uop;

	if (is_send && thread->next_post_is_handshake) {
		thread->next_post_is_handshake = false;
	} else if (thread->awaits_post && !thread->call.is_rdm) {
		thread->awaits_post = false;
		if (event->binding->kind == thread->call.op.kind)
			accept_direct_call(thread, event);
	} else if (is_send && thread->awaits_post) {
		uop = hash_table_get(&thread->upstream->sends, thread->ep->id, thread->send_key);
		thread->awaits_post = false;
		if (uop && !uop->is_emitted && uop->op.context == context)
			emit_send(uop, replay->now);
	} else if (is_send && context) {
		/* A packet that a receive sends is a CTS, unless a read protocol is in use. */
		uop = find_recv(thread, context);
		if (uop && uop->protocol == PROTOCOL_MEDIUM)
			uop->protocol = PROTOCOL_LONGCTS;
	}
}

static void on_poll(void *state, const struct event *event)
{
	struct host_replay *replay = state;
	struct upstream_thread *thread = begin_event(replay, event);

	thread->poll_time = replay->now;
	thread->awaits_post = false;
}

/* The NIC has completed an operation's packet. For a send, this gives the tag and the protocol. */
static void on_packet_completed(void *state, const struct event *event)
{
	struct upstream_thread *thread = begin_event(state, event);
	const struct packet_type *type = &packet_types[(uint8_t)field(event, F_pkt_type)];
	struct hash_table *sends = &thread->upstream->sends;
	uint64_t key = message_key(event);
	struct upstream_op *send =
		type->kind == OP_SEND ? hash_table_get(sends, thread->ep->id, key) : NULL;

	if (!send)
		return;
	set_tag(send, event, type->tagged);
	if (!send->is_emitted)
		emit_send(send, NO_TIME);
	/* With FI_DELIVERY_COMPLETE (DC), even an eager send must wait for a RECEIPT packet. */
	if (!send->op.context)
		finish_tx_op(hash_table_remove(sends, thread->ep->id, key), NO_TIME);
	else if (type->protocol == PROTOCOL_EAGER && strncmp(type->name, "DC_", strlen("DC_")) != 0)
		thread->eager_send = hash_table_remove(sends, thread->ep->id, key);
}

/* This event also ends reads and writes. */
static void on_send_end(void *state, const struct event *event)
{
	struct host_replay *replay = state;
	struct upstream_thread *thread = active_thread(replay, event);
	struct upstream_op *uop;

	finish_eager_send(thread, true);
	uop = hash_table_remove(&thread->upstream->other_ops, thread->ep->id, field(event, F_ctx));
	if (uop)
		uop->op.bytes = field(event, F_total_len);
	else
		uop = hash_table_remove(&thread->upstream->sends, thread->ep->id,
					message_key(event));
	if (uop)
		finish_tx_op(uop, replay->now);
}

/* The packet that the thread has just polled has matched a posted receive. */
static void on_expected(void *state, const struct event *event)
{
	struct upstream_thread *thread = begin_event(state, event);
	struct upstream_op *recv = find_recv(thread, field(event, F_ctx));

	if (recv) {
		recv->packet_time = thread->poll_time;
		recv->op.flags |= event->binding->detail;
	}
}

/* The packet that the thread has just polled has matched no receive. */
static void on_unexpected(void *state, const struct event *event)
{
	struct upstream_thread *thread = begin_event(state, event);
	struct unexpected_packet packet = { thread->poll_time,
					    event->binding->detail & FLAG_TAGGED };

	if (has_field(event, F_addr))
		free(hash_table_put(&thread->upstream->unexpected, thread->ep->id,
				    message_key(event), memory_copy(&packet, sizeof(packet))));
}

/* A message that exceeds its first packet counts as medium, until a CTS or a read follows. */
static void on_matched(void *state, const struct event *event)
{
	struct upstream_op *recv = find_recv(begin_event(state, event), field(event, F_ctx));

	if (recv)
		recv->protocol = field(event, F_size) == field(event, F_total_len) ?
					 PROTOCOL_EAGER :
					 PROTOCOL_MEDIUM;
}

static void on_read_posted(void *state, const struct event *event)
{
	struct upstream_op *recv = find_recv(begin_event(state, event), field(event, F_ctx));

	if (recv)
		recv->protocol = event->binding->detail;
}

/* For a receive whose call is not in the trace. */
static struct upstream_op *recv_without_start(struct ep_state *ep, uint64_t context)
{
	return copy_of(&(struct upstream_op){
		.op = { ep->endpoint, .context = context, .begin = NO_TIME, .kind = OP_RECV },
		.ep = ep,
		.packet_time = NO_TIME,
	});
}

static void on_recv_end(void *state, const struct event *event)
{
	struct host_replay *replay = state;
	struct upstream_thread *thread = begin_event(replay, event);
	uint64_t context = field(event, F_ctx);
	struct upstream_op *recv =
		remove_recv(thread, context) ?: recv_without_start(thread->ep, context);
	struct unexpected_packet *unexpected = hash_table_remove(
		&thread->upstream->unexpected, thread->ep->id, message_key(event));
	struct peer_state *sender = peer_of(thread->ep, event);
	struct match_event *match_event;

	if (unexpected)
		recv->packet_time = unexpected->time;
	recv->op.bytes = field(event, F_total_len);
	recv->op.peer = sender ? sender->endpoint : NULL;
	set_tag(recv, event,
		recv->op.flags || (unexpected && unexpected->is_tagged) || field(event, F_tag));
	match_event = emit_recv(recv, sender);
	match_event->flags = sender ? MATCH_HAS_MSG_ID : MATCH_FAILED;
	match_event->msg_id = field(event, F_msg_id);
	match_event->traffic = recv->op.flags & FLAG_TAGGED;
	match_event->tag = recv->op.tag;
	finish_op(recv, replay->now);
	free(unexpected);
}

/* `kind` is an enum op_kind. `detail` is an operation's flags, or an enum protocol. */
static const struct event_rule rules[] = {
	{ "efa:send_begin_msg_context", on_direct_call, .kind = OP_SEND },
	{ "efa:recv_begin_msg_context", on_direct_call, .kind = OP_RECV },
	{ "efa:read_begin_msg_context", on_direct_call, .kind = OP_READ },
	{ "efa:write_begin_msg_context", on_direct_call, .kind = OP_WRITE },
	{ "efa:data_path_direct_post_send", .handle = on_direct_post_length },
	{ "efa:data_path_direct_process_completion", .handle = on_direct_result },
	{ "efa:handle_completion efa:handle_tx_completion efa:handle_rx_completion",
	  .handle = on_direct_completion },
	{ "efa:post_send", on_post, .kind = OP_SEND },
	{ "efa:post_recv", on_post, .kind = OP_RECV },
	{ "efa:post_read", on_post, .kind = OP_READ },
	{ "efa:post_write", on_post, .kind = OP_WRITE },
	{ "efa_rdm:send_begin_msg_context", on_send_call, .kind = OP_SEND },
	{ "efa_rdm:recv_begin_msg_context", on_recv_call, .kind = OP_RECV },
	{ "efa_rdm:read_begin_msg_context", on_rma_call, .kind = OP_READ },
	{ "efa_rdm:write_begin_msg_context", on_rma_call, .kind = OP_WRITE },
	{ "efa_rdm:send_begin", .handle = on_send_begin },
	{ "efa_rdm:trigger_handshake_begin efa_rdm:post_handshake_begin", .handle = on_handshake },
	{ "efa_rdm:poll_cq", .handle = on_poll },
	{ "efa_rdm:poll_cq_ope", .handle = on_packet_completed },
	{ "efa_rdm:send_end", .handle = on_send_end },
	{ "efa_rdm:msg_match_expected_tagged", on_expected, .detail = FLAG_TAGGED },
	{ "efa_rdm:msg_match_expected_nontagged", .handle = on_expected },
	{ "efa_rdm:msg_recv_unexpected_tagged", on_unexpected, .detail = FLAG_TAGGED },
	{ "efa_rdm:msg_recv_unexpected_nontagged", .handle = on_unexpected },
	{ "efa_rdm:rx_pke_proc_matched_msg_begin", .handle = on_matched },
	{ "efa_rdm:longread_read_posted", on_read_posted, .detail = PROTOCOL_LONGREAD },
	{ "efa_rdm:runtread_read_posted", on_read_posted, .detail = PROTOCOL_RUNTREAD },
	{ "efa_rdm:recv_end", .handle = on_recv_end },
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
		finish_eager_send(thread, false);
	for (size_t at = 0; (uop = hash_table_next(&upstream->sends, &at));)
		finish_tx_op(uop, NO_TIME);
	for (size_t at = 0; (uop = hash_table_next(&upstream->other_ops, &at));)
		finish_tx_op(uop, NO_TIME);
	for (size_t at = 0; (uop = hash_table_next(&upstream->recvs, &at));) {
		for (struct upstream_op *next; uop; uop = next) {
			next = uop->next;
			finish_op(uop, NO_TIME);
		}
	}
	hash_table_free(&upstream->threads, NULL);
	hash_table_free(&upstream->sends, NULL);
	hash_table_free(&upstream->other_ops, NULL);
	hash_table_free(&upstream->recvs, NULL);
	hash_table_free(&upstream->unexpected, free);
}
