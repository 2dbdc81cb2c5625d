/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A message's REQ packets have its msg_id. Its later packets name it by one of two other IDs: the
 * send_id that the sender chose in the REQ packet, or the recv_id that the receiver chose in its
 * CTS. Each of those stands for the msg_id until it is reused.
 */

#include "config.h"

#include "model/fabric/packets.h"

#include <stdlib.h>

#include "model/fabric/match_output.h"
#include "model/fabric/times.h"

struct tracked_packet {
	/* It must be the first member, since the matcher frees the struct by this address. */
	struct packet packet;
	struct peer_state *peer;
	/* That of the message that the packet serves, if `has_msg_id` is set. */
	uint32_t msg_id;
	bool has_msg_id;
	/* This endpoint sent the message, whichever way the packet went. */
	bool is_own_message;
	/* The packet is an RDMA read. */
	bool is_read;
};

static void find_msg_id(struct tracked_packet *tracked, const struct hash_table *table, uint32_t id)
{
	const struct peer_state *peer = tracked->peer;
	const uint32_t *msg_id = hash_table_get(table, peer->ep->id, peer_key(peer, id));

	if (msg_id) {
		tracked->has_msg_id = true;
		tracked->msg_id = *msg_id;
	}
}

/* From now on, `id` stands for the packet's msg_id, or for nothing if the packet has none. */
static void bind_id(const struct tracked_packet *tracked, struct hash_table *table, uint32_t id)
{
	const struct peer_state *peer = tracked->peer;
	uint32_t *msg_id;

	if (id == NO_ID)
		return;
	msg_id = hash_table_remove(table, peer->ep->id, peer_key(peer, id));
	if (!tracked->has_msg_id) {
		free(msg_id);
		return;
	}
	msg_id = memory_resize(msg_id, 1, sizeof(*msg_id));
	*msg_id = tracked->msg_id;
	hash_table_put(table, peer->ep->id, peer_key(peer, id), msg_id);
}

/* For a packet that has a header and a known peer. */
static void identify_message(struct tracked_packet *tracked, const struct event *event,
			     uint8_t type)
{
	struct host_packets *packets = &tracked->peer->ep->replay->packets;
	uint32_t send_id = field_or_none(event, F_send_id);
	uint32_t recv_id = field_or_none(event, F_recv_id);
	enum op_kind kind = packet_types[type].kind;
	bool is_from_data_sender = kind == OP_SEND || kind == OP_WRITE || kind == OP_ATOMIC ||
				   type == PACKET_CTSDATA || type == PACKET_READRSP;
	struct msg_id_tables *tables;

	tracked->is_own_message = tracked->packet.sent == is_from_data_sender;
	tracked->has_msg_id = kind == OP_SEND;
	tracked->msg_id = field(event, F_msg_id);
	tables = tracked->is_own_message ? &packets->own_messages : &packets->peer_messages;
	if (type == PACKET_CTSDATA)
		find_msg_id(tracked, &tables->by_recv_id, recv_id);
	else if (type == PACKET_CTS || type == PACKET_EOR || type == PACKET_RECEIPT ||
		 type == PACKET_READ_NACK)
		find_msg_id(tracked, &tables->by_send_id, send_id);
	else
		bind_id(tracked, &tables->by_send_id, send_id);
	if (type == PACKET_CTS || kind == OP_READ)
		bind_id(tracked, &tables->by_recv_id, recv_id);
}

/*
 * Emits and frees the packet. If only its msg_id is known, it goes through the matcher, which knows
 * the send that has that msg_id.
 */
static void emit_tracked(struct host_replay *replay, struct tracked_packet *tracked)
{
	uint32_t own = tracked->packet.endpoint->number;
	struct match_event *match_event;

	if (!tracked->has_msg_id || !tracked->peer || !tracked->peer->endpoint ||
	    tracked->packet.message != NO_MESSAGE) {
		if (emitter_in_range(&replay->emitter, tracked->packet.time))
			emit_packet(&replay->emitter, &tracked->packet);
		free(tracked);
		return;
	}
	if (tracked->is_own_message)
		match_event = match_event_add(replay, MATCH_PACKET, tracked->peer->number, own);
	else
		match_event = match_event_add(replay, MATCH_PACKET, own, tracked->peer->number);
	match_event->msg_id = tracked->msg_id;
	match_event->packet = &tracked->packet;
}

/*
 * An RDMA read has no header. But once it completes, the provider sends an EOR (end of read)
 * packet, which names the message. `eor` is the next packet if it is an EOR, and otherwise NULL.
 */
static void emit_finished_read(struct ep_state *ep, const struct tracked_packet *eor)
{
	struct tracked_packet *read = ep->packets.finished_read;

	if (!read)
		return;
	if (eor && eor->packet.sent && eor->peer == read->peer) {
		read->has_msg_id = eor->has_msg_id;
		read->msg_id = eor->msg_id;
	}
	ep->packets.finished_read = NULL;
	emit_tracked(ep->replay, read);
}

static const char *name_of(enum op_kind wr_kind, uint8_t type)
{
	return packet_name(wr_kind == OP_READ  ? PACKET_RDMA_READ :
			   wr_kind == OP_WRITE ? PACKET_RDMA_WRITE :
						 type);
}

static struct tracked_packet *track(struct ep_state *ep, const struct event *event,
				    struct peer_state *peer, enum op_kind wr_kind, bool sent)
{
	struct tracked_packet *tracked = memory_zalloc(1, sizeof(*tracked));
	uint8_t type = field(event, F_type);

	tracked->packet = (struct packet){
		.endpoint = ep->endpoint,
		.peer = peer ? peer->endpoint : NULL,
		.type = name_of(wr_kind, type),
		.bytes = field(event, F_len),
		.message = NO_MESSAGE,
		.time = sent ? event_start_time(ep->replay, event) : ep->replay->now,
		.status = sent ? NO_STATUS : 0,
		.sent = sent,
	};
	tracked->peer = peer;
	tracked->is_read = wr_kind == OP_READ;
	if (peer && type)
		identify_message(tracked, event, type);
	emit_finished_read(ep, type == PACKET_EOR ? tracked : NULL);
	return tracked;
}

void packets_posted(struct ep_state *ep, const struct event *event, struct peer_state *peer,
		    enum op_kind wr_kind, uint64_t first_of_op)
{
	struct host_replay *replay = ep->replay;
	struct tracked_packet *tracked = track(ep, event, peer, wr_kind, true), *displaced;

	if (first_of_op)
		tracked->packet.message =
			job_message_id(replay->job, ep->endpoint->number, first_of_op);
	displaced = hash_table_put(&replay->packets.in_flight, ep->id, field(event, F_wr), tracked);
	if (displaced)
		emit_tracked(replay, displaced);
}

void packets_received(struct ep_state *ep, const struct event *event, struct peer_state *peer,
		      enum op_kind wr_kind)
{
	emit_tracked(ep->replay, track(ep, event, peer, wr_kind, false));
}

void packets_completed(struct ep_state *ep, const struct event *event)
{
	struct tracked_packet *tracked =
		hash_table_remove(&ep->replay->packets.in_flight, ep->id, field(event, F_wr));

	emit_finished_read(ep, NULL);
	if (!tracked)
		return;
	tracked->packet.status = field(event, F_status);
	tracked->packet.vendor = field(event, F_vendor);
	if (tracked->is_read)
		ep->packets.finished_read = tracked;
	else
		emit_tracked(ep->replay, tracked);
}

void packets_completed_without_post(struct ep_state *ep, const struct event *event)
{
	struct packet packet = {
		.endpoint = ep->endpoint,
		.type = name_of(field_op_kind(event), 0),
		.bytes = NO_SIZE,
		.message = NO_MESSAGE,
		.time = ep->replay->now,
		.status = field(event, F_status),
		.vendor = field(event, F_vendor),
		.sent = true,
	};

	if (now_is_in_range(ep->replay))
		emit_packet(&ep->replay->emitter, &packet);
}

static void free_tables(struct msg_id_tables *tables)
{
	hash_table_free(&tables->by_send_id, free);
	hash_table_free(&tables->by_recv_id, free);
}

void packets_finish(struct host_replay *replay)
{
	struct host_packets *packets = &replay->packets;
	struct tracked_packet *tracked;

	for_each(ep, replay->eps, replay->ep_count)
		emit_finished_read(*ep, NULL);
	for (size_t at = 0; (tracked = hash_table_next(&packets->in_flight, &at));)
		emit_tracked(replay, tracked);
	hash_table_free(&packets->in_flight, NULL);
	free_tables(&packets->own_messages);
	free_tables(&packets->peer_messages);
}
