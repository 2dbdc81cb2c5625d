/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A row for each packet, and the message that it serves. Later packets of a long message name it by
 * send_id or recv_id, which stand for its msg_id until they are used again.
 */

#include "config.h"

#include "model/fabric/replay.h"

struct row {
	/* First, since the joiner frees it. */
	struct packet packet;
	struct peer_state *peer;
	uint32_t msg_id;
	/* `msg_id` is known; the message is this endpoint's own. */
	bool numbered, outgoing, is_read;
};

enum alias {
	BY_SEND_ID,
	BY_RECV_ID
};

/* An ID of the endpoint's own messages is another than the same number in the peer's. */
static uint32_t *alias_of(const struct row *row, enum alias kind, uint32_t id, bool renew)
{
	struct ep_state *ep = row->peer->ep;
	uint64_t a = thing_key(THING_ALIAS + 2 * row->outgoing + kind, ep->id),
		 b = peer_key(row->peer, id);
	struct hash_table *passing = &ep->replay->passing;
	uint32_t *msg_id;

	if (!renew || id == NO_ID)
		return hash_table_get(passing, a, b);
	msg_id = hash_table_remove(passing, a, b);
	if (!row->numbered) {
		free(msg_id);
		return NULL;
	}
	msg_id = memory_resize(msg_id, 1, sizeof(*msg_id));
	*msg_id = row->msg_id;
	hash_table_put(passing, a, b, msg_id);
	return msg_id;
}

static void number(struct row *row, const struct event *event, uint8_t type)
{
	uint32_t send_id = field_or_none(event, F_send_id);
	uint32_t recv_id = field_or_none(event, F_recv_id);
	enum op_kind kind = packet_types[type].kind;
	const uint32_t *found = NULL;

	row->outgoing =
		row->packet.sent == (kind == OP_SEND || kind == OP_WRITE || kind == OP_ATOMIC ||
				     type == PACKET_CTSDATA || type == PACKET_READRSP);
	row->numbered = kind == OP_SEND;
	row->msg_id = field(event, F_msg_id);
	if (type == PACKET_CTSDATA)
		found = alias_of(row, BY_RECV_ID, recv_id, false);
	else if (type == PACKET_CTS || type == PACKET_EOR || type == PACKET_RECEIPT ||
		 type == PACKET_READ_NACK)
		found = alias_of(row, BY_SEND_ID, send_id, false);
	else
		alias_of(row, BY_SEND_ID, send_id, true);
	if (found) {
		row->numbered = true;
		row->msg_id = *found;
	}
	if (type == PACKET_CTS || kind == OP_READ)
		alias_of(row, BY_RECV_ID, recv_id, true);
}

/* Only the joiner knows which send has a msg_id. */
static void hand_on(struct host_replay *replay, struct row *row)
{
	uint32_t own = row->packet.endpoint->number;
	struct match_event *match_event;

	if (!row->numbered || !row->packet.peer || row->packet.message != NO_MESSAGE) {
		if (emitter_in_range(&replay->emitter, row->packet.time))
			emit_packet(&replay->emitter, &row->packet);
		free(row);
		return;
	}
	match_event = match_event_add(replay, MATCH_PACKET, row->outgoing ? row->peer->number : own,
				      row->outgoing ? own : row->peer->number);
	match_event->msg_id = row->msg_id;
	match_event->packet = &row->packet;
}

/* The EOR that follows a read's completion says what was read. */
static void settle_read(struct ep_state *ep, const struct row *next, uint8_t type)
{
	struct row *read = ep->read;

	if (!read)
		return;
	if (next && type == PACKET_EOR && next->packet.sent && next->peer == read->peer) {
		read->numbered = next->numbered;
		read->msg_id = next->msg_id;
	}
	ep->read = NULL;
	hand_on(ep->replay, read);
}

static struct row *describe(struct ep_state *ep, const struct event *event, struct peer_state *peer)
{
	struct row *row = memory_zalloc(1, sizeof(*row));
	enum op_kind kind = event->binding->detail;
	bool sent = event->binding->kind == EV_POST;
	uint8_t type = field(event, F_type);

	row->packet = (struct packet){
		.endpoint = ep->endpoint,
		.peer = peer ? peer->endpoint : NULL,
		.type = packet_name(kind == OP_READ  ? PACKET_RDMA_READ :
				    kind == OP_WRITE ? PACKET_RDMA_WRITE :
						       type),
		.bytes = field(event, F_len),
		.message = NO_MESSAGE,
		.time = sent ? moment32(ep->replay, event) : ep->replay->now,
		.status = sent ? NO_STATUS : 0,
		.sent = sent,
	};
	row->peer = peer;
	row->is_read = kind == OP_READ;
	if (peer && type)
		number(row, event, type);
	settle_read(ep, row, type);
	return row;
}

static void complete(struct ep_state *ep, const struct event *event)
{
	struct row *row = hash_table_remove(&ep->replay->rows, ep->id, field(event, F_wr));

	settle_read(ep, NULL, 0);
	if (!row)
		return;
	row->packet.status = field(event, F_status);
	row->packet.vendor = field(event, F_vendor);
	if (row->is_read)
		ep->read = row;
	else
		hand_on(ep->replay, row);
}

void packets_take(struct ep_state *ep, const struct event *event, struct peer_state *peer,
		  uint64_t first)
{
	struct host_replay *replay = ep->replay;
	struct row *row;

	if (event->binding->kind == EV_DONE || event->binding->kind == EV_FAILURE) {
		complete(ep, event);
		return;
	}
	row = describe(ep, event, peer);
	if (first)
		row->packet.message = job_message_id(replay->job, ep->endpoint->number, first);
	if (row->packet.sent)
		row = hash_table_put(&replay->rows, ep->id, field(event, F_wr), row);
	if (row)
		hand_on(replay, row);
}

void packets_finish(struct host_replay *replay)
{
	struct row *row;

	for (size_t i = 0; i < replay->ep_count; i++)
		settle_read(replay->eps[i], NULL, 0);
	for (size_t at = 0; (row = hash_table_next(&replay->rows, &at));)
		hand_on(replay, row);
	hash_table_free(&replay->rows, NULL);
}
