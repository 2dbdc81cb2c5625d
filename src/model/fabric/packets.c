/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A row for each packet, and the message that it serves. Later packets of a long message name it by
 * send_id or recv_id, which stand for its msg_id until they are used again.
 */

#include "config.h"

#include "model/fabric/replay.h"

struct tracked_packet {
	/* First, since the joiner frees it. */
	struct packet packet;
	struct peer_state *peer;
	uint32_t msg_id;
	/* `msg_id` is known; the message is this endpoint's own. */
	bool has_msg_id, is_own_message, is_read;
};

enum alias {
	BY_SEND_ID,
	BY_RECV_ID
};

/* An ID of the endpoint's own messages is another than the same number in the peer's. */
static uint32_t *alias_of(const struct tracked_packet *tracked, enum alias kind, uint32_t id,
			  bool renew)
{
	struct ep_state *ep = tracked->peer->ep;
	uint64_t a = thing_key(THING_ALIAS + 2 * tracked->is_own_message + kind, ep->id),
		 b = peer_key(tracked->peer, id);
	struct hash_table *passing = &ep->replay->passing;
	uint32_t *msg_id;

	if (!renew || id == NO_ID)
		return hash_table_get(passing, a, b);
	msg_id = hash_table_remove(passing, a, b);
	if (!tracked->has_msg_id) {
		free(msg_id);
		return NULL;
	}
	msg_id = memory_resize(msg_id, 1, sizeof(*msg_id));
	*msg_id = tracked->msg_id;
	hash_table_put(passing, a, b, msg_id);
	return msg_id;
}

static void number(struct tracked_packet *tracked, const struct event *event, uint8_t type)
{
	uint32_t send_id = field_or_none(event, F_send_id);
	uint32_t recv_id = field_or_none(event, F_recv_id);
	enum op_kind kind = packet_types[type].kind;
	const uint32_t *found = NULL;

	tracked->is_own_message =
		tracked->packet.sent == (kind == OP_SEND || kind == OP_WRITE || kind == OP_ATOMIC ||
					 type == PACKET_CTSDATA || type == PACKET_READRSP);
	tracked->has_msg_id = kind == OP_SEND;
	tracked->msg_id = field(event, F_msg_id);
	if (type == PACKET_CTSDATA)
		found = alias_of(tracked, BY_RECV_ID, recv_id, false);
	else if (type == PACKET_CTS || type == PACKET_EOR || type == PACKET_RECEIPT ||
		 type == PACKET_READ_NACK)
		found = alias_of(tracked, BY_SEND_ID, send_id, false);
	else
		alias_of(tracked, BY_SEND_ID, send_id, true);
	if (found) {
		tracked->has_msg_id = true;
		tracked->msg_id = *found;
	}
	if (type == PACKET_CTS || kind == OP_READ)
		alias_of(tracked, BY_RECV_ID, recv_id, true);
}

/* Only the joiner knows which send has a msg_id. */
static void emit_tracked(struct host_replay *replay, struct tracked_packet *tracked)
{
	uint32_t own = tracked->packet.endpoint->number;
	struct match_event *match_event;

	if (!tracked->has_msg_id || !tracked->packet.peer ||
	    tracked->packet.message != NO_MESSAGE) {
		if (emitter_in_range(&replay->emitter, tracked->packet.time))
			emit_packet(&replay->emitter, &tracked->packet);
		free(tracked);
		return;
	}
	match_event = match_event_add(replay, MATCH_PACKET,
				      tracked->is_own_message ? tracked->peer->number : own,
				      tracked->is_own_message ? own : tracked->peer->number);
	match_event->msg_id = tracked->msg_id;
	match_event->packet = &tracked->packet;
}

/* The EOR that follows a read's completion says what was read. */
static void emit_finished_read(struct ep_state *ep, const struct tracked_packet *next, uint8_t type)
{
	struct tracked_packet *read = ep->read;

	if (!read)
		return;
	if (next && type == PACKET_EOR && next->packet.sent && next->peer == read->peer) {
		read->has_msg_id = next->has_msg_id;
		read->msg_id = next->msg_id;
	}
	ep->read = NULL;
	emit_tracked(ep->replay, read);
}

static struct tracked_packet *track(struct ep_state *ep, const struct event *event,
				    struct peer_state *peer)
{
	struct tracked_packet *tracked = memory_zalloc(1, sizeof(*tracked));
	enum op_kind kind = event->binding->detail;
	bool sent = event->binding->kind == EV_POST;
	uint8_t type = field(event, F_type);

	tracked->packet = (struct packet){
		.endpoint = ep->endpoint,
		.peer = peer ? peer->endpoint : NULL,
		.type = packet_name(kind == OP_READ  ? PACKET_RDMA_READ :
				    kind == OP_WRITE ? PACKET_RDMA_WRITE :
						       type),
		.bytes = field(event, F_len),
		.message = NO_MESSAGE,
		.time = sent ? event_start_time(ep->replay, event) : ep->replay->now,
		.status = sent ? NO_STATUS : 0,
		.sent = sent,
	};
	tracked->peer = peer;
	tracked->is_read = kind == OP_READ;
	if (peer && type)
		number(tracked, event, type);
	emit_finished_read(ep, tracked, type);
	return tracked;
}

static void complete(struct ep_state *ep, const struct event *event)
{
	struct tracked_packet *tracked =
		hash_table_remove(&ep->replay->rows, ep->id, field(event, F_wr));

	emit_finished_read(ep, NULL, 0);
	if (!tracked)
		return;
	tracked->packet.status = field(event, F_status);
	tracked->packet.vendor = field(event, F_vendor);
	if (tracked->is_read)
		ep->read = tracked;
	else
		emit_tracked(ep->replay, tracked);
}

void packets_take(struct ep_state *ep, const struct event *event, struct peer_state *peer,
		  uint64_t first)
{
	struct host_replay *replay = ep->replay;
	struct tracked_packet *tracked;

	if (event->binding->kind == EV_DONE || event->binding->kind == EV_FAILURE) {
		complete(ep, event);
		return;
	}
	tracked = track(ep, event, peer);
	if (first)
		tracked->packet.message = job_message_id(replay->job, ep->endpoint->number, first);
	if (tracked->packet.sent)
		tracked = hash_table_put(&replay->rows, ep->id, field(event, F_wr), tracked);
	if (tracked)
		emit_tracked(replay, tracked);
}

void packets_finish(struct host_replay *replay)
{
	struct tracked_packet *tracked;

	for (size_t i = 0; i < replay->ep_count; i++)
		emit_finished_read(replay->eps[i], NULL, 0);
	for (size_t at = 0; (tracked = hash_table_next(&replay->rows, &at));)
		emit_tracked(replay, tracked);
	hash_table_free(&replay->rows, NULL);
}
