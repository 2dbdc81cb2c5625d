/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Eager writes complete in the order of their packets. Other writes are known by their send_id. */

#include "config.h"

#include "model/match/write_packets.h"

#include <stdlib.h>

/* For each source. A write without immediate data is never joined, so its packet is never taken. */
#define WRITE_PACKETS_MAX 8192

struct write_packet {
	TAILQ_ENTRY(write_packet) link;
	struct packet_poll poll;
	uint32_t send_id;
	uint16_t len;
	/* An index into packet_types. */
	uint8_t type;
};

static void remove_packet(struct src_queue *source, struct write_packet *packet)
{
	TAILQ_REMOVE(&source->write_packets.list, packet, link);
	source->write_packets.count--;
	free(packet);
}

void write_packets_add(struct src_queue *source, const struct match_event *arrival)
{
	struct write_packet *packet = memory_resize(NULL, 1, sizeof(*packet));

	*packet = (struct write_packet){ .poll = packet_poll_of(arrival),
					 .send_id = arrival->msg_id,
					 .len = arrival->packet_len,
					 .type = arrival->type };
	TAILQ_INSERT_TAIL(&source->write_packets.list, packet, link);
	if (++source->write_packets.count > WRITE_PACKETS_MAX)
		remove_packet(source, TAILQ_FIRST(&source->write_packets.list));
}

static bool is_eager(const struct write_packet *packet)
{
	return packet_types[packet->type].protocol == PROTOCOL_EAGER;
}

struct packet_poll write_packets_take(struct src_queue *source, const struct match_event *send,
				      const struct match_event *receive)
{
	int64_t earliest = send->packet_time - src_clock_error(source, send->packet_time);
	struct write_packet *packet = TAILQ_FIRST(&source->write_packets.list);
	struct packet_poll poll;

	while (packet && (packet->type != send->type || packet->len != send->packet_len ||
			  packet->send_id != send->msg_id || packet->poll.time < earliest))
		packet = TAILQ_NEXT(packet, link);
	if (!packet || packet->poll.time > receive->receive.end)
		return (struct packet_poll){ .time = NO_TIME };
	/* The eager writes that arrived before an eager one have completed before it. */
	for (struct write_packet *earlier = TAILQ_FIRST(&source->write_packets.list), *next;
	     earlier != packet; earlier = next) {
		next = TAILQ_NEXT(earlier, link);
		if (is_eager(earlier) && is_eager(packet))
			remove_packet(source, earlier);
	}
	poll = packet->poll;
	remove_packet(source, packet);
	return poll;
}

void write_packets_free(struct src_queue *source)
{
	for (struct write_packet *packet = TAILQ_FIRST(&source->write_packets.list), *next; packet;
	     packet = next) {
		next = TAILQ_NEXT(packet, link);
		remove_packet(source, packet);
	}
}
