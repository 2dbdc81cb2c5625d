/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Gives each send its first packet. A packet names its operation only if that one's own call posts
 * it. For the others, the provider hands out msg_id in the order of the calls, so counting finds
 * it.
 */

#include "config.h"

#include <sys/param.h>

#include "model/fabric/replay.h"

/* libfabric queues no more for a peer that has not answered yet. */
#define SHM_SENDS_MAX 16
#define SENDS_MAX 65536

static void dequeue(struct pending_op *send)
{
	TAILQ_REMOVE(&send->peer->sends, send, near);
	send->peer->send_count--;
	send->is_queued = false;
	pending_op_release(send);
}

static struct match_event *add_sender_event(struct peer_state *peer, enum match_kind kind,
					    enum op_kind op_kind, uint64_t op)
{
	const struct ep_state *ep = peer->ep;
	struct match_event *match_event =
		match_event_add(ep->replay, kind, peer->number, ep->endpoint->number);

	if (op_kind == OP_WRITE && peer->endpoint)
		match_event->dst = peer->endpoint->first_on_cq;
	match_event->op = op;
	match_event->flags = ep->is_threaded ? MATCH_THREADED : 0;
	match_event->send.lost_at = ep->lost_at;
	return match_event;
}

static struct match_event *emit_send(struct pending_op *send)
{
	const struct op *op = &send->op;
	struct peer_state *peer = send->peer;
	const struct endpoint *endpoint = op->endpoint;
	struct match_event *match_event = add_sender_event(peer, MATCH_SEND, op->kind, op->number);
	bool shm = peer->may_use_shm && !peer->uses_nic;

	match_event->traffic = op->kind == OP_WRITE ? TRAFFIC_WRITE : op->flags & FLAG_TAGGED;
	match_event->tag = op->kind == OP_WRITE ? (uint32_t)send->data : op->tag;
	match_event->data = send->data;
	match_event->len = op->bytes;
	match_event->flags |= (op->flags & FLAG_DATA ? MATCH_HAS_DATA : 0) |
			      (shm ? MATCH_MAYBE_SHM : 0) |
			      (endpoint->is_unordered || races_involve(send) ? MATCH_UNORDERED : 0);
	match_event->protocol = shm		     ? PROTOCOL_SHM :
				op->kind == OP_WRITE ? PROTOCOL_WRITE :
				endpoint->is_direct  ? PROTOCOL_DIRECT :
						       PROTOCOL_UNKNOWN;
	match_event->send.begin = op->begin;
	match_event->send.pause = send->pause;
	send->is_emitted = send->end_matters = true;
	return match_event;
}

/* It will have no packet. Where the receiver goes by headers, it cannot be joined. */
static void dequeue_without_packet(struct pending_op *send, bool failed)
{
	if (!send->is_emitted && op_is_message(&send->op)) {
		struct match_event *match_event = emit_send(send);

		if (failed || (send->op.kind == OP_SEND && send->op.endpoint->has_headers)) {
			match_event->flags |= MATCH_FAILED;
			match_event->cause = failed ? UNJOINED_FAILED :
					     send->ep->lost_at >= send->returned ?
						      UNJOINED_LOST :
						      UNJOINED_UNRECEIVED;
			send->end_matters = false;
		}
	}
	dequeue(send);
}

void sends_start(struct pending_op *send)
{
	struct peer_state *peer = send->peer;
	const struct op *op = &send->op;
	struct host_replay *replay = send->ep->replay;
	bool shm;

	if (!peer) {
		if (op_is_message(op))
			match_event_add(replay, MATCH_SEND, PEER_UNSPEC, op->endpoint->number)
				->send.begin = op->begin;
		return;
	}
	peer->posts++;
	send->pause = send->ep->activity->last_pause;
	if (op->kind == OP_SEND || op->kind == OP_ATOMIC) {
		send->ordinal = peer->ordinals++;
		send->overlaps = op->begin < peer->last_returned;
		peer->last_returned = send->returned;
		if (send->overlaps && peer->send_count)
			TAILQ_LAST(&peer->sends, pending_list)->overlaps = true;
		races_record(send);
	}
	if (!op_is_message(op))
		return;
	if (op->flags & FLAG_TAGGED)
		send->ep->tagged_sends |= op->flags & FLAG_DATA ? WITH_DATA : WITHOUT_DATA;
	send->ep->sends_to_itself |= op->peer == op->endpoint;
	if (!op->endpoint->has_packets || !op->peer || !op->peer->has_packets) {
		emit_send(send);
		return;
	}
	shm = peer->may_use_shm && !peer->uses_nic;
	if (shm)
		emit_send(send);
	TAILQ_INSERT_TAIL(&peer->sends, send, near);
	send->is_queued = true;
	if (++peer->send_count > (shm ? SHM_SENDS_MAX : SENDS_MAX))
		dequeue_without_packet(TAILQ_FIRST(&peer->sends), false);
}

/* A send to a zero-copy receiver has no msg_id. Those that waited for its handshake go in order. */
static struct pending_op *find_zero_copy_send(struct peer_state *peer, uint64_t len)
{
	struct pending_op *send;

	TAILQ_FOREACH(send, &peer->sends, near)
		if (send->op.kind == OP_SEND && send->op.bytes == len)
			return send;
	return NULL;
}

/* For a packet that names no operation. */
static struct pending_op *find_send(struct peer_state *peer, const struct event *event,
				    const struct packet_type *type)
{
	uint32_t ordinal = field(event, F_msg_id) - peer->base;
	bool is_write = type->kind == OP_WRITE || field(event, F_has_data);
	struct pending_op *send;

	if (event->binding->detail == OP_SEND && !field(event, F_type) &&
	    peer->ep->endpoint->has_headers)
		return find_zero_copy_send(peer, field(event, F_len));
	if (!is_write && (type->kind != OP_SEND || !peer->anchored))
		return NULL;
	TAILQ_FOREACH(send, &peer->sends, near) {
		if (send->op.kind == OP_WRITE && is_write &&
		    (type->kind || (uint32_t)send->data == field(event, F_data)))
			return send;
		if (send->op.kind == OP_SEND && !is_write &&
		    (int32_t)(send->ordinal - ordinal) >= 0)
			return send->ordinal == ordinal && !send->overlaps ? send : NULL;
	}
	return NULL;
}

static void emit_send_with_packet(struct pending_op *send, const struct event *event,
				  const struct packet_type *type)
{
	struct peer_state *peer = send->peer;
	struct match_event *match_event = emit_send(send);

	match_event->packet_time = MAX(event_start_time(send->ep->replay, event), send->op.begin);
	match_event->type = field(event, F_type);
	if (send->op.kind == OP_WRITE) {
		match_event->packet_len = field(event, F_len);
		match_event->msg_id = field_or_none(event, F_send_id);
	} else if (type->kind) {
		match_event->flags |= MATCH_HAS_MSG_ID;
		match_event->msg_id = field(event, F_msg_id);
		match_event->protocol = type->protocol;
		send->end_matters = type->protocol > PROTOCOL_MEDIUM;
		if (!peer->anchored || !send->ep->is_threaded)
			peer->base = match_event->msg_id - send->ordinal;
		peer->anchored = true;
	} else {
		match_event->flags |= MATCH_UNORDERED;
		match_event->protocol = PROTOCOL_DIRECT;
	}
}

struct peer_state *sends_packet_posted(struct ep_state *ep, const struct event *event,
				       uint64_t *first_of_op)
{
	const struct packet_type *type = &packet_types[(uint8_t)field(event, F_type)];
	struct pending_op *send =
		field(event, F_op) ? pending_op_find(ep, field(event, F_op)) : NULL;
	struct peer_state *peer = send && send->op.kind != OP_RECV ? send->peer : NULL;

	if (peer)
		lookup_confirm_peer(peer, event);
	else
		peer = lookup_packet_peer(ep, event);
	if (!peer || event->binding->detail == OP_READ)
		return peer;
	peer->uses_nic |= type->name || !ep->endpoint->has_headers;
	if (!field(event, F_op) && peer->send_count)
		send = find_send(peer, event, type);
	if (send && send->is_queued && send->peer == peer && send->op.kind != OP_RECV &&
	    (type->name ? type->kind : event->binding->detail) == send->op.kind) {
		peer->uses_nic = true;
		*first_of_op = send->op.number;
		emit_send_with_packet(send, event, type);
		dequeue(send);
	}
	return peer;
}

void sends_complete(struct ep_state *ep, struct pending_op *send,
		    const struct completion *completion)
{
	struct peer_state *peer = send ? send->peer : completion->peer;
	struct match_event *match_event;

	if (send && send->is_queued)
		dequeue_without_packet(send, completion->status);
	/* An error of a send that had no completion to come leaves open which one it was. */
	if (!send && completion->status && !peer)
		ep_lost(ep, !ep->endpoint->has_headers, false);
	if (!peer || (send && !send->end_matters))
		return;
	match_event = add_sender_event(peer, MATCH_SEND_END, send ? send->op.kind : OP_SEND,
				       completion->op);
	match_event->len = send ? send->op.bytes : completion->len;
	match_event->flags |= completion->status ? MATCH_FAILED : 0;
}

/* It is the only word of an injected send's failure that names the message. */
void sends_packet_failed(struct ep_state *ep, const struct event *event)
{
	bool is_final = field(event, F_vendor) != VENDOR_RNR && field(event, F_kind) == OP_SEND;
	struct peer_state *peer =
		is_final && packet_types[(uint8_t)field(event, F_type)].kind == OP_SEND ?
			lookup_packet_peer(ep, event) :
			NULL;
	struct match_event *match_event =
		peer ? add_sender_event(peer, MATCH_SEND_END, OP_SEND, 0) : NULL;

	if (match_event) {
		match_event->flags |= MATCH_HAS_MSG_ID | MATCH_FAILED;
		match_event->msg_id = field(event, F_msg_id);
	}
}

void sends_flush(struct peer_state *peer)
{
	for (struct pending_op *send = TAILQ_FIRST(&peer->sends), *next; send; send = next) {
		next = TAILQ_NEXT(send, near);
		dequeue_without_packet(send, false);
	}
	peer->anchored = false;
}
