/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A row for each packet, and the message that it serves. Later packets of a long message name it by
 * send_id or recv_id, which stand for its msg_id until they are used again.
 */

#include "config.h"

#include "model/scribe.h"

struct row {
	/* First, since the joiner frees it. */
	struct packet packet;
	struct channel *channel;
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
	struct port *port = row->channel->port;
	uint64_t a = thing_key(THING_ALIAS + 2 * row->outgoing + kind, port->id),
		 b = channel_key(row->channel, id);
	struct hash_table *passing = &port->scribe->passing;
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
static void hand_on(struct scribe *scribe, struct row *row)
{
	uint32_t own = row->packet.endpoint->number;
	struct half *half;

	if (!row->numbered || !row->packet.peer || row->packet.message != NO_MESSAGE) {
		if (outlet_wants(&scribe->outlet, row->packet.time))
			scribe->outlet.sink->packet(scribe->outlet.part, &row->packet);
		free(row);
		return;
	}
	half = half_add(scribe, HALF_PACKET, row->outgoing ? row->channel->peer : own,
			row->outgoing ? own : row->channel->peer);
	half->msg_id = row->msg_id;
	half->row = &row->packet;
}

/* The EOR that follows a read's completion says what was read. */
static void settle_read(struct port *port, const struct row *next, uint8_t type)
{
	struct row *read = port->read;

	if (!read)
		return;
	if (next && type == PACKET_EOR && next->packet.sent && next->channel == read->channel) {
		read->numbered = next->numbered;
		read->msg_id = next->msg_id;
	}
	port->read = NULL;
	hand_on(port->scribe, read);
}

static struct row *describe(struct port *port, const struct event *event, struct channel *channel)
{
	struct row *row = memory_zalloc(1, sizeof(*row));
	enum op_kind kind = event->shape->detail;
	bool sent = event->shape->kind == EV_POST;
	uint8_t type = field(event, F_type);

	row->packet = (struct packet){
		.endpoint = port->endpoint,
		.peer = channel ? channel->endpoint : NULL,
		.type = packet_name(kind == OP_READ  ? PACKET_RDMA_READ :
				    kind == OP_WRITE ? PACKET_RDMA_WRITE :
						       type),
		.bytes = field(event, F_len),
		.message = NO_MESSAGE,
		.time = sent ? moment32(port->scribe, event) : port->scribe->now,
		.status = sent ? NO_STATUS : 0,
		.sent = sent,
	};
	row->channel = channel;
	row->is_read = kind == OP_READ;
	if (channel && type)
		number(row, event, type);
	settle_read(port, row, type);
	return row;
}

static void complete(struct port *port, const struct event *event)
{
	struct row *row = hash_table_remove(&port->scribe->rows, port->id, field(event, F_wr));

	settle_read(port, NULL, 0);
	if (!row)
		return;
	row->packet.status = field(event, F_status);
	row->packet.vendor = field(event, F_vendor);
	if (row->is_read)
		port->read = row;
	else
		hand_on(port->scribe, row);
}

void packets_take(struct port *port, const struct event *event, struct channel *channel,
		  uint64_t first)
{
	struct scribe *scribe = port->scribe;
	struct row *row;

	if (event->shape->kind == EV_DONE || event->shape->kind == EV_FAILURE) {
		complete(port, event);
		return;
	}
	row = describe(port, event, channel);
	if (first)
		row->packet.message = job_message_id(scribe->job, port->endpoint->number, first);
	if (row->packet.sent)
		row = hash_table_put(&scribe->rows, port->id, field(event, F_wr), row);
	if (row)
		hand_on(scribe, row);
}

void packets_finish(struct scribe *scribe)
{
	struct row *row;

	for (size_t i = 0; i < scribe->port_count; i++)
		settle_read(scribe->ports[i], NULL, 0);
	for (size_t at = 0; (row = hash_table_next(&scribe->rows, &at));)
		hand_on(scribe, row);
	hash_table_free(&scribe->rows, NULL);
}
