/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Puts requests back in the order in which they were sent, as the provider does before it matches
 * them. Packets without a header wait here for the completions that they cause.
 */

#include "config.h"

#include "model/fabric/replay.h"

/* Beyond the provider's window. A msg_id that is missing for so long will not come. */
#define HELD_MAX 65536
/* The same, where it may have come while events were being lost. */
#define HELD_UNSURE_MAX 256
#define HEADERLESS_MAX 65536

struct headerless_packet {
	STAILQ_ENTRY(headerless_packet) link;
	struct peer_state *peer;
	struct arrival arrival;
	uint32_t len, data;
};

struct req_packet {
	struct arrival arrival;
	uint64_t tag;
	uint32_t msg_id;
	uint8_t type;
};

static uint64_t held_key(const struct peer_state *peer)
{
	return thing_key(THING_HELD, peer->ep->id);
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
	match_event->gap_begin = request->arrival.gap_begin;
	match_event->gap_end = request->arrival.gap_end;
	return match_event;
}

/* Atomics only use up IDs. */
static void deliver(struct peer_state *peer, const struct req_packet *request)
{
	if (packet_types[request->type].kind == OP_SEND)
		add_request_event(peer, MATCH_ARRIVAL, request);
	peer->expected = request->msg_id + 1;
}

/* With `all`, goes past the IDs that are missing. None that is held is beyond HELD_MAX. */
static void deliver_held(struct peer_state *peer, bool all)
{
	struct host_replay *replay = peer->ep->replay;

	while (peer->held) {
		struct req_packet *request = hash_table_remove(&replay->passing, held_key(peer),
							       peer_key(peer, peer->expected));

		if (!request && !all)
			break;
		if (request) {
			deliver(peer, request);
			peer->held--;
			free(request);
		} else {
			match_event_add(replay, MATCH_RX_LOSS, peer->ep->endpoint->number,
					peer->number);
			while (!hash_table_get(&replay->passing, held_key(peer),
					       peer_key(peer, peer->expected)))
				peer->expected++;
		}
	}
	peer->held_since = replay->now;
}

static void hold(struct peer_state *peer, const struct req_packet *request)
{
	struct host_replay *replay = peer->ep->replay;
	uint64_t key = peer_key(peer, request->msg_id);

	if (hash_table_get(&replay->passing, held_key(peer), key))
		return;
	hash_table_put(&replay->passing, held_key(peer), key,
		       memory_copy(request, sizeof(*request)));
	if (!peer->held++)
		peer->held_since = replay->now;
	if (peer->unsure &&
	    (peer->held > HELD_UNSURE_MAX || replay->now - peer->held_since > DELIVERY_MAX_NS))
		deliver_held(peer, true);
}

static void reorder_request(struct peer_state *peer, const struct req_packet *request)
{
	int32_t ahead = peer->expects ? (int32_t)(request->msg_id - peer->expected) : 0;
	enum protocol protocol = packet_types[request->type].protocol;

	/* These have several request packets, and a long read can fall back on CTS under its own
	 * ID. */
	if (ahead < 0 && (protocol == PROTOCOL_MEDIUM || protocol == PROTOCOL_RUNTREAD ||
			  protocol == PROTOCOL_LONGCTS)) {
		add_request_event(peer, MATCH_FURTHER_PACKET, request);
		return;
	}
	if (ahead > 0 && ahead < HELD_MAX) {
		hold(peer, request);
		return;
	}
	/* A peer that the provider has forgotten unseen counts from 0. */
	if (ahead) {
		deliver_held(peer, true);
		if (request->msg_id || peer->unsure)
			match_event_add(peer->ep->replay, MATCH_RX_LOSS, peer->ep->endpoint->number,
					peer->number);
		if (ahead < 0 && request->msg_id)
			return;
	}
	peer->expects = true;
	deliver(peer, request);
	if (peer->held)
		deliver_held(peer, false);
}

static void drop_first(struct headerless_queue *queue)
{
	struct headerless_packet *packet = STAILQ_FIRST(&queue->list);

	STAILQ_REMOVE_HEAD(&queue->list, link);
	queue->count--;
	free(packet);
}

static void lose_sync(struct headerless_queue *queue)
{
	while (queue->count)
		drop_first(queue);
	queue->trusted = false;
}

static void take_bare(struct headerless_queue *queue, struct headerless_packet packet)
{
	struct headerless_packet *kept = memory_resize(NULL, 1, sizeof(*kept));

	if (queue->count == HEADERLESS_MAX)
		lose_sync(queue);
	*kept = packet;
	STAILQ_INSERT_TAIL(&queue->list, kept, link);
	queue->count++;
}

struct peer_state *arriving_packet(struct ep_state *ep, const struct event *event)
{
	struct peer_state *peer = lookup_packet_peer(ep, event);
	struct req_packet request = { { ep->replay->now, ep->gap->begin, ep->gap->end },
				      field(event, F_tag),
				      field(event, F_msg_id),
				      field(event, F_type) };
	const struct packet_type *type = &packet_types[request.type];
	bool is_write = event->binding->detail == OP_WRITE;

	if (!request.type) {
		take_bare(&(is_write ? ep->first_on_cq : ep)->headerless[is_write],
			  (struct headerless_packet){ .peer = peer,
						      request.arrival,
						      field(event, F_len),
						      field(event, F_data) });
	} else if (!peer) {
		if (type->kind == OP_SEND)
			ep_lost(ep, false, true);
	} else if (peer->endpoint && !peer->endpoint->has_headers) {
		/* Its sends have no msg_id to join by. */
		return peer;
	} else if (type->kind == OP_WRITE) {
		struct match_event *match_event = add_request_event(peer, MATCH_ARRIVAL, &request);

		match_event->dst = ep->first_on_cq->endpoint->number;
		match_event->traffic = TRAFFIC_WRITE;
		match_event->packet_len = field(event, F_len);
		match_event->msg_id = field_or_none(event, F_send_id);
	} else if (type->kind == OP_SEND || type->kind == OP_ATOMIC) {
		reorder_request(peer, &request);
	}
	if (peer && type->name)
		peer->uses_nic = true;
	return peer;
}

struct peer_state *headerless_take(struct ep_state *ep, const struct completion *completion,
				   int64_t idle, struct arrival *arrival)
{
	struct headerless_queue *queue = &ep->headerless[completion->remote_write];
	const struct headerless_packet *packet;
	struct peer_state *peer;

	while (queue->count && STAILQ_FIRST(&queue->list)->arrival.time < idle)
		drop_first(queue);
	queue->trusted |= idle > ep->forgot_arrivals;
	packet = STAILQ_FIRST(&queue->list);
	if (!packet)
		return NULL;
	if ((completion->len != NO_SIZE && !completion->status && completion->len != packet->len) ||
	    (completion->remote_write && (uint32_t)completion->data != packet->data)) {
		lose_sync(queue);
		return NULL;
	}
	peer = queue->trusted ? packet->peer : NULL;
	if (peer)
		*arrival = packet->arrival;
	drop_first(queue);
	return peer;
}

void reorder_restart(struct peer_state *peer)
{
	deliver_held(peer, true);
	peer->expected = 0;
	peer->expects = true;
}

void loss_of_arrivals(struct ep_state *ep)
{
	struct peer_state *peer;

	SLIST_FOREACH(peer, &ep->peers, link) {
		deliver_held(peer, true);
		peer->expects = false;
		peer->unsure = true;
	}
	lose_sync(&ep->headerless[0]);
	lose_sync(&ep->headerless[1]);
	ep->forgot_arrivals = ep->replay->now;
}
