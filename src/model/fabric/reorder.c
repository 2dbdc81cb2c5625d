/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The NIC delivers packets in any order. To keep messages in order, the provider has a reorder
 * buffer for each peer: it holds a request (REQ) packet until those with all earlier msg_ids have
 * come, and only then matches the packet against the posted receives. This file does the same, so
 * the matcher sees each message at the time when the provider matched it.
 *
 * Sends and atomics have a msg_id. Emulated writes have none, and are not reordered.
 */

#include "config.h"

#include "model/fabric/reorder.h"

#include <stdlib.h>

#include "model/fabric/match_output.h"
#include "model/fabric/times.h"

/* More than the provider's window. A msg_id this far ahead shows that the count has been lost. */
#define AHEAD_MAX 65536
/* The most packets that wait for a msg_id whose event may be missing from the trace. */
#define HELD_AFTER_LOSS_MAX 256

struct req_packet {
	struct arrival arrival;
	uint64_t tag;
	uint32_t msg_id;
	/* An index into packet_types. */
	uint8_t type;
};

static struct hash_table *held_table(const struct peer_state *peer)
{
	return &peer->ep->replay->reorder.held;
}

static bool is_held(const struct peer_state *peer, uint32_t msg_id)
{
	return hash_table_get(held_table(peer), peer->ep->id, peer_key(peer, msg_id));
}

static struct match_event *add_request_event(struct peer_state *peer, enum match_kind kind,
					     const struct req_packet *request)
{
	struct match_event *match_event =
		match_event_add(peer->ep->replay, kind, peer->ep->endpoint->number, peer->number);

	match_event->traffic = packet_types[request->type].tagged;
	match_event->type = request->type;
	match_event->protocol = packet_types[request->type].protocol;
	match_event->msg_id = request->msg_id;
	match_event->tag = request->tag;
	match_event->packet_time = request->arrival.time;
	match_event->gap_begin = request->arrival.poll_gap.begin;
	match_event->gap_end = request->arrival.poll_gap.end;
	return match_event;
}

static void emit_loss(struct peer_state *peer)
{
	match_event_add(peer->ep->replay, MATCH_RX_LOSS, peer->ep->endpoint->number, peer->number);
}

/* An atomic or a PEER_ERROR packet uses up a msg_id, but is not a message. */
static void deliver(struct peer_state *peer, const struct req_packet *request)
{
	if (packet_types[request->type].kind == OP_SEND)
		add_request_event(peer, MATCH_ARRIVAL, request);
	peer->reorder.expected = request->msg_id + 1;
}

/* Delivers the held packets that are due. With `skip_missing`, delivers all of them. */
static void deliver_held(struct peer_state *peer, bool skip_missing)
{
	struct peer_reorder *reorder = &peer->reorder;

	while (reorder->held_count) {
		struct req_packet *request = hash_table_remove(held_table(peer), peer->ep->id,
							       peer_key(peer, reorder->expected));

		if (request) {
			deliver(peer, request);
			reorder->held_count--;
			free(request);
		} else if (skip_missing) {
			emit_loss(peer);
			/* This takes fewer than AHEAD_MAX steps. */
			while (!is_held(peer, reorder->expected))
				reorder->expected++;
		} else {
			break;
		}
	}
	reorder->held_since = peer->ep->replay->now;
}

static void hold(struct peer_state *peer, const struct req_packet *request)
{
	struct peer_reorder *reorder = &peer->reorder;
	int64_t now = peer->ep->replay->now;

	if (is_held(peer, request->msg_id))
		return;
	hash_table_put(held_table(peer), peer->ep->id, peer_key(peer, request->msg_id),
		       memory_copy(request, sizeof(*request)));
	if (!reorder->held_count++)
		reorder->held_since = now;
	if (reorder->may_lack_packets && (reorder->held_count > HELD_AFTER_LOSS_MAX ||
					  now - reorder->held_since > DELIVERY_MAX_NS))
		deliver_held(peer, true);
}

static void reorder_request(struct peer_state *peer, const struct req_packet *request)
{
	struct peer_reorder *reorder = &peer->reorder;
	int32_t ahead =
		reorder->knows_expected ? (int32_t)(request->msg_id - reorder->expected) : 0;
	enum protocol protocol = packet_types[request->type].protocol;

	/*
	 * A medium or runting-read message has several REQ packets with one msg_id. A long read
	 * that fails is sent again under its msg_id, by the long-CTS protocol.
	 */
	if (ahead < 0 && (protocol == PROTOCOL_MEDIUM || protocol == PROTOCOL_RUNTREAD ||
			  protocol == PROTOCOL_LONGCTS)) {
		add_request_event(peer, MATCH_FURTHER_PACKET, request);
		return;
	}
	if (ahead > 0 && ahead < AHEAD_MAX) {
		hold(peer, request);
		return;
	}
	/*
	 * The msg_id is outside the window. If it is 0, the provider has forgotten the peer without
	 * an event, and the count starts again. Any other value means that events are missing.
	 */
	if (ahead) {
		deliver_held(peer, true);
		if (request->msg_id || reorder->may_lack_packets)
			emit_loss(peer);
		if (ahead < 0 && request->msg_id)
			return;
	}
	reorder->knows_expected = true;
	deliver(peer, request);
	if (reorder->held_count)
		deliver_held(peer, false);
}

/*
 * For a PEER_ERROR packet that withdraws a message. The packet takes the message's place in the
 * reorder buffer, so that later messages do not wait for it. If the message has left that buffer,
 * the provider may be dropping it from the unexpected ones, which the matcher must treat as a loss.
 */
static void withdraw_message(struct peer_state *peer, const struct req_packet *marker)
{
	struct req_packet *held =
		hash_table_get(held_table(peer), peer->ep->id, peer_key(peer, marker->msg_id));

	if (held)
		*held = *marker;
	else if (peer->reorder.knows_expected &&
		 marker->msg_id - peer->reorder.expected < AHEAD_MAX)
		reorder_request(peer, marker);
	else
		emit_loss(peer);
}

static void emit_emulated_write(struct peer_state *peer, const struct req_packet *request,
				const struct event *event)
{
	struct match_event *match_event = add_request_event(peer, MATCH_ARRIVAL, request);

	match_event->dst = peer->ep->first_on_cq->endpoint->number;
	match_event->traffic = TRAFFIC_WRITE;
	match_event->packet_len = field(event, F_len);
	match_event->msg_id = field_or_none(event, F_send_id);
}

void reorder_packet(struct peer_state *peer, const struct event *event)
{
	struct req_packet request = { arrival_now(peer->ep), field(event, F_tag),
				      field(event, F_msg_id), field(event, F_type) };
	const struct packet_type *type = &packet_types[request.type];

	/* The trace lacks the sender's headers, so its sends have no msg_id to match this one. */
	if (peer->endpoint && !peer->endpoint->has_headers)
		return;
	if (type->kind == OP_WRITE)
		emit_emulated_write(peer, &request, event);
	else if (type->kind == OP_SEND || type->kind == OP_ATOMIC)
		reorder_request(peer, &request);
	else if (request.type == PACKET_PEER_ERROR && request.msg_id != NO_ID)
		withdraw_message(peer, &request);
	if (type->name)
		peer->uses_nic = true;
}

void reorder_flush(struct peer_state *peer)
{
	deliver_held(peer, true);
	peer->reorder.knows_expected = false;
	peer->reorder.may_lack_packets = true;
}

void reorder_restart(struct peer_state *peer)
{
	deliver_held(peer, true);
	peer->reorder.expected = 0;
	peer->reorder.knows_expected = true;
}
