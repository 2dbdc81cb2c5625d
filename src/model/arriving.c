/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Puts requests back in the order in which they were sent, as the provider does before it matches
 * them. Packets without a header wait here for the completions that they cause.
 */

#include "config.h"

#include "model/scribe.h"

/* Beyond the provider's window. A msg_id that is missing for so long will not come. */
#define HELD_MAX 65536
/* The same, where it may have come while events were being lost. */
#define HELD_UNSURE_MAX 256
#define BARE_MAX 65536

struct bare_packet {
	STAILQ_ENTRY(bare_packet) link;
	struct channel *channel;
	struct arrival arrival;
	uint32_t len, data;
};

struct request {
	struct arrival arrival;
	uint64_t tag;
	uint32_t msg_id;
	uint8_t type;
};

static uint64_t held_key(const struct channel *channel)
{
	return thing_key(THING_HELD, channel->port->id);
}

static struct half *tell(struct channel *channel, enum half_kind kind,
			 const struct request *request)
{
	struct half *half = half_add(channel->port->scribe, kind, channel->port->endpoint->number,
				     channel->peer);

	half->traffic = packet_types[request->type].tagged;
	half->type = request->type;
	half->protocol = packet_types[request->type].protocol;
	half->msg_id = request->msg_id;
	half->tag = request->tag;
	half->packet = request->arrival.time;
	half->gap_begin = request->arrival.gap_begin;
	half->gap_end = request->arrival.gap_end;
	return half;
}

/* Atomics only use up IDs. */
static void pass(struct channel *channel, const struct request *request)
{
	if (packet_types[request->type].kind == OP_SEND)
		tell(channel, HALF_ARRIVAL, request);
	channel->expected = request->msg_id + 1;
}

/* With `all`, goes past the IDs that are missing. None that is held is beyond HELD_MAX. */
static void pass_held(struct channel *channel, bool all)
{
	struct scribe *scribe = channel->port->scribe;

	while (channel->held) {
		struct request *request =
			hash_table_remove(&scribe->passing, held_key(channel),
					  channel_key(channel, channel->expected));

		if (!request && !all)
			break;
		if (request) {
			pass(channel, request);
			channel->held--;
			free(request);
		} else {
			half_add(scribe, HALF_LOSS, channel->port->endpoint->number, channel->peer);
			while (!hash_table_get(&scribe->passing, held_key(channel),
					       channel_key(channel, channel->expected)))
				channel->expected++;
		}
	}
	channel->held_since = scribe->now;
}

static void hold(struct channel *channel, const struct request *request)
{
	struct scribe *scribe = channel->port->scribe;
	uint64_t key = channel_key(channel, request->msg_id);

	if (hash_table_get(&scribe->passing, held_key(channel), key))
		return;
	hash_table_put(&scribe->passing, held_key(channel), key,
		       memory_copy(request, sizeof(*request)));
	if (!channel->held++)
		channel->held_since = scribe->now;
	if (channel->unsure &&
	    (channel->held > HELD_UNSURE_MAX || scribe->now - channel->held_since > QUIET_NS))
		pass_held(channel, true);
}

static void take_request(struct channel *channel, const struct request *request)
{
	int32_t ahead = channel->expects ? (int32_t)(request->msg_id - channel->expected) : 0;
	enum protocol protocol = packet_types[request->type].protocol;

	/* These have several request packets, and a long read can fall back on CTS under its own
	 * ID. */
	if (ahead < 0 && (protocol == PROTOCOL_MEDIUM || protocol == PROTOCOL_RUNTREAD ||
			  protocol == PROTOCOL_LONGCTS)) {
		tell(channel, HALF_MORE, request);
		return;
	}
	if (ahead > 0 && ahead < HELD_MAX) {
		hold(channel, request);
		return;
	}
	/* A peer that the provider has forgotten unseen counts from 0. */
	if (ahead) {
		pass_held(channel, true);
		if (request->msg_id || channel->unsure)
			half_add(channel->port->scribe, HALF_LOSS, channel->port->endpoint->number,
				 channel->peer);
		if (ahead < 0 && request->msg_id)
			return;
	}
	channel->expects = true;
	pass(channel, request);
	if (channel->held)
		pass_held(channel, false);
}

static void drop_first(struct bare_packets *bare)
{
	struct bare_packet *packet = STAILQ_FIRST(&bare->list);

	STAILQ_REMOVE_HEAD(&bare->list, link);
	bare->count--;
	free(packet);
}

static void distrust(struct bare_packets *bare)
{
	while (bare->count)
		drop_first(bare);
	bare->trusted = false;
}

static void take_bare(struct bare_packets *bare, struct bare_packet packet)
{
	struct bare_packet *kept = memory_resize(NULL, 1, sizeof(*kept));

	if (bare->count == BARE_MAX)
		distrust(bare);
	*kept = packet;
	STAILQ_INSERT_TAIL(&bare->list, kept, link);
	bare->count++;
}

struct channel *arriving_packet(struct port *port, const struct event *event)
{
	struct channel *channel = channel_of_packet(port, event);
	struct request request = { { port->scribe->now, port->gap->begin, port->gap->end },
				   field(event, F_tag),
				   field(event, F_msg_id),
				   field(event, F_type) };
	const struct packet_type *type = &packet_types[request.type];
	bool is_write = event->shape->detail == OP_WRITE;

	if (!request.type) {
		take_bare(&(is_write ? port->first_on_queue : port)->bare[is_write],
			  (struct bare_packet){ .channel = channel,
						request.arrival,
						field(event, F_len),
						field(event, F_data) });
	} else if (!channel) {
		if (type->kind == OP_SEND)
			port_lost(port, false, true);
	} else if (channel->endpoint && !channel->endpoint->headers) {
		/* Its sends have no msg_id to join by. */
		return channel;
	} else if (type->kind == OP_WRITE) {
		struct half *half = tell(channel, HALF_ARRIVAL, &request);

		half->to = port->first_on_queue->endpoint->number;
		half->traffic = TRAFFIC_WRITE;
		half->packet_len = field(event, F_len);
		half->msg_id = field_or_none(event, F_send_id);
	} else if (type->kind == OP_SEND || type->kind == OP_ATOMIC) {
		take_request(channel, &request);
	}
	if (channel && type->name)
		channel->by_device = true;
	return channel;
}

struct channel *arriving_completed(struct port *port, const struct ending *ending, int64_t idle,
				   struct arrival *arrival)
{
	struct bare_packets *bare = &port->bare[ending->remote_write];
	const struct bare_packet *packet;
	struct channel *channel;

	while (bare->count && STAILQ_FIRST(&bare->list)->arrival.time < idle)
		drop_first(bare);
	bare->trusted |= idle > port->forgot_arrivals;
	packet = STAILQ_FIRST(&bare->list);
	if (!packet)
		return NULL;
	if ((ending->len != NO_SIZE && !ending->status && ending->len != packet->len) ||
	    (ending->remote_write && (uint32_t)ending->data != packet->data)) {
		distrust(bare);
		return NULL;
	}
	channel = bare->trusted ? packet->channel : NULL;
	if (channel)
		*arrival = packet->arrival;
	drop_first(bare);
	return channel;
}

void arriving_restart(struct channel *channel)
{
	pass_held(channel, true);
	channel->expected = 0;
	channel->expects = true;
}

void arriving_forget(struct port *port)
{
	struct channel *channel;

	SLIST_FOREACH(channel, &port->channels, link) {
		pass_held(channel, true);
		channel->expects = false;
		channel->unsure = true;
	}
	distrust(&port->bare[0]);
	distrust(&port->bare[1]);
	port->forgot_arrivals = port->scribe->now;
}
