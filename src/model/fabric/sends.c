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
#define NEAR_SENDS_MAX 16
#define SENDS_MAX 65536

static void unlist(struct pending_op *call)
{
	TAILQ_REMOVE(&call->peer->sends, call, near);
	call->peer->send_count--;
	call->listed = false;
	call_release(call);
}

static struct match_event *half_to(struct peer_state *peer, enum match_kind kind,
				   enum op_kind op_kind, uint64_t op)
{
	const struct ep_state *ep = peer->ep;
	struct match_event *match_event =
		match_event_add(ep->replay, kind, peer->number, ep->endpoint->number);

	if (op_kind == OP_WRITE && peer->endpoint)
		match_event->dst = peer->endpoint->first_on_cq;
	match_event->op = op;
	match_event->flags = ep->threaded ? MATCH_THREADED : 0;
	match_event->send.lost_at = ep->lost_at;
	return match_event;
}

static struct match_event *tell(struct pending_op *call)
{
	const struct op *op = &call->op;
	struct peer_state *peer = call->peer;
	const struct endpoint *endpoint = op->endpoint;
	struct match_event *match_event = half_to(peer, MATCH_SEND, op->kind, op->number);
	bool shm = peer->is_near && !peer->by_device;

	match_event->traffic = op->kind == OP_WRITE ? TRAFFIC_WRITE : op->flags & FLAG_TAGGED;
	match_event->tag = op->kind == OP_WRITE ? (uint32_t)call->data : op->tag;
	match_event->data = call->data;
	match_event->len = op->bytes;
	match_event->flags |= (op->flags & FLAG_DATA ? MATCH_HAS_DATA : 0) |
			      (shm ? MATCH_MAYBE_SHM : 0) |
			      (endpoint->is_unordered || races_involve(call) ? MATCH_UNORDERED : 0);
	match_event->protocol = shm		     ? PROTOCOL_SHM :
				op->kind == OP_WRITE ? PROTOCOL_WRITE :
				endpoint->is_direct  ? PROTOCOL_DIRECT :
						       PROTOCOL_UNKNOWN;
	match_event->send.begin = op->begin;
	match_event->send.pause = call->pause;
	call->told = call->end_matters = true;
	return match_event;
}

/* It will have no packet. Where the receiver goes by headers, it cannot be joined. */
static void abandon(struct pending_op *call, bool failed)
{
	if (!call->told && op_is_message(&call->op)) {
		struct match_event *match_event = tell(call);

		if (failed || (call->op.kind == OP_SEND && call->op.endpoint->has_headers)) {
			match_event->flags |= MATCH_FAILED;
			match_event->cause = failed ? UNJOINED_FAILED :
					     call->ep->lost_at >= call->returned ?
						      UNJOINED_LOST :
						      UNJOINED_UNRECEIVED;
			call->end_matters = false;
		}
	}
	unlist(call);
}

void sending_begin(struct pending_op *call)
{
	struct peer_state *peer = call->peer;
	const struct op *op = &call->op;
	struct host_replay *replay = call->ep->replay;
	bool shm;

	if (!peer) {
		if (op_is_message(op))
			match_event_add(replay, MATCH_SEND, PEER_UNSPEC, op->endpoint->number)
				->send.begin = op->begin;
		return;
	}
	peer->posts++;
	call->pause = call->ep->activity->last_pause;
	if (op->kind == OP_SEND || op->kind == OP_ATOMIC) {
		call->ordinal = peer->ordinals++;
		call->overlaps = op->begin < peer->last_returned;
		peer->last_returned = call->returned;
		if (call->overlaps && peer->send_count)
			TAILQ_LAST(&peer->sends, pending_list)->overlaps = true;
		races_note(call);
	}
	if (!op_is_message(op))
		return;
	if (op->flags & FLAG_TAGGED)
		call->ep->tagged_sends |= op->flags & FLAG_DATA ? WITH_DATA : WITHOUT_DATA;
	call->ep->sends_to_itself |= op->peer == op->endpoint;
	if (!op->endpoint->has_packets || !op->peer || !op->peer->has_packets) {
		tell(call);
		return;
	}
	shm = peer->is_near && !peer->by_device;
	if (shm)
		tell(call);
	TAILQ_INSERT_TAIL(&peer->sends, call, near);
	call->listed = true;
	if (++peer->send_count > (shm ? NEAR_SENDS_MAX : SENDS_MAX))
		abandon(TAILQ_FIRST(&peer->sends), false);
}

/* A send to a zero-copy receiver has no msg_id. Those that waited for its handshake go in order. */
static struct pending_op *find_bare(struct peer_state *peer, uint64_t len)
{
	struct pending_op *call;

	TAILQ_FOREACH(call, &peer->sends, near)
		if (call->op.kind == OP_SEND && call->op.bytes == len)
			return call;
	return NULL;
}

/* For a packet that names no operation. */
static struct pending_op *find(struct peer_state *peer, const struct event *event,
			       const struct packet_type *type)
{
	uint32_t ordinal = field(event, F_msg_id) - peer->base;
	bool is_write = type->kind == OP_WRITE || field(event, F_has_data);
	struct pending_op *call;

	if (event->binding->detail == OP_SEND && !field(event, F_type) &&
	    peer->ep->endpoint->has_headers)
		return find_bare(peer, field(event, F_len));
	if (!is_write && (type->kind != OP_SEND || !peer->anchored))
		return NULL;
	TAILQ_FOREACH(call, &peer->sends, near) {
		if (call->op.kind == OP_WRITE && is_write &&
		    (type->kind || (uint32_t)call->data == field(event, F_data)))
			return call;
		if (call->op.kind == OP_SEND && !is_write &&
		    (int32_t)(call->ordinal - ordinal) >= 0)
			return call->ordinal == ordinal && !call->overlaps ? call : NULL;
	}
	return NULL;
}

static void tell_with_packet(struct pending_op *call, const struct event *event,
			     const struct packet_type *type)
{
	struct peer_state *peer = call->peer;
	struct match_event *match_event = tell(call);

	match_event->packet_time = MAX(moment32(call->ep->replay, event), call->op.begin);
	match_event->type = field(event, F_type);
	if (call->op.kind == OP_WRITE) {
		match_event->packet_len = field(event, F_len);
		match_event->msg_id = field_or_none(event, F_send_id);
	} else if (type->kind) {
		match_event->flags |= MATCH_HAS_MSG_ID;
		match_event->msg_id = field(event, F_msg_id);
		match_event->protocol = type->protocol;
		call->end_matters = type->protocol > PROTOCOL_MEDIUM;
		if (!peer->anchored || !call->ep->threaded)
			peer->base = match_event->msg_id - call->ordinal;
		peer->anchored = true;
	} else {
		match_event->flags |= MATCH_UNORDERED;
		match_event->protocol = PROTOCOL_DIRECT;
	}
}

struct peer_state *sending_post(struct ep_state *ep, const struct event *event, uint64_t *first)
{
	const struct packet_type *type = &packet_types[(uint8_t)field(event, F_type)];
	struct pending_op *call = field(event, F_op) ? call_numbered(ep, field(event, F_op)) : NULL;
	struct peer_state *peer = call && call->op.kind != OP_RECV ? call->peer : NULL;

	if (peer)
		peer_confirm(peer, event);
	else
		peer = peer_of_packet(ep, event);
	if (!peer || event->binding->detail == OP_READ)
		return peer;
	peer->by_device |= type->name || !ep->endpoint->has_headers;
	if (!field(event, F_op) && peer->send_count)
		call = find(peer, event, type);
	if (call && call->listed && call->peer == peer && call->op.kind != OP_RECV &&
	    (type->name ? type->kind : event->binding->detail) == call->op.kind) {
		peer->by_device = true;
		*first = call->op.number;
		tell_with_packet(call, event, type);
		unlist(call);
	}
	return peer;
}

void sending_end(struct ep_state *ep, struct pending_op *call, const struct ending *ending)
{
	struct peer_state *peer = call ? call->peer : ending->peer;
	struct match_event *match_event;

	if (call && call->listed)
		abandon(call, ending->status);
	/* An error of a send that had no completion to come leaves open which one it was. */
	if (!call && ending->status && !peer)
		ep_lost(ep, !ep->endpoint->has_headers, false);
	if (!peer || (call && !call->end_matters))
		return;
	match_event = half_to(peer, MATCH_SEND_END, call ? call->op.kind : OP_SEND, ending->op);
	match_event->len = call ? call->op.bytes : ending->len;
	match_event->flags |= ending->status ? MATCH_FAILED : 0;
}

/* It is the only word of an injected send's failure that names the message. */
void sending_failure(struct ep_state *ep, const struct event *event)
{
	bool is_final = field(event, F_vendor) != VENDOR_RNR && field(event, F_kind) == OP_SEND;
	struct peer_state *peer =
		is_final && packet_types[(uint8_t)field(event, F_type)].kind == OP_SEND ?
			peer_of_packet(ep, event) :
			NULL;
	struct match_event *match_event = peer ? half_to(peer, MATCH_SEND_END, OP_SEND, 0) : NULL;

	if (match_event) {
		match_event->flags |= MATCH_HAS_MSG_ID | MATCH_FAILED;
		match_event->msg_id = field(event, F_msg_id);
	}
}

void sending_forget(struct peer_state *peer)
{
	for (struct pending_op *call = TAILQ_FIRST(&peer->sends), *next; call; call = next) {
		next = TAILQ_NEXT(call, near);
		abandon(call, false);
	}
	peer->anchored = false;
}
