/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Makes a message of a send and its receive. */

#include "config.h"

#include <sys/param.h>

#include "model/join.h"

/* Writes without immediate data complete nothing, so their packets are never taken from here. */
#define REQUESTS_MAX 8192

struct request {
	TAILQ_ENTRY(request) link;
	int64_t time, gap_begin, gap_end;
	uint32_t send_id;
	uint16_t len;
	uint8_t type;
};

static void remove_request(struct route *route, struct request *request)
{
	TAILQ_REMOVE(&route->requests, request, link);
	route->request_count--;
	free(request);
}

void requests_add(struct route *route, const struct half *arrival)
{
	struct request *request = memory_resize(NULL, 1, sizeof(*request));

	*request = (struct request){ .time = arrival->packet,
				     arrival->gap_begin,
				     arrival->gap_end,
				     arrival->msg_id,
				     arrival->packet_len,
				     arrival->type };
	TAILQ_INSERT_TAIL(&route->requests, request, link);
	if (++route->request_count > REQUESTS_MAX)
		remove_request(route, TAILQ_FIRST(&route->requests));
}

void requests_free(struct route *route)
{
	for (struct request *request = TAILQ_FIRST(&route->requests), *next; request;
	     request = next) {
		next = TAILQ_NEXT(request, link);
		remove_request(route, request);
	}
}

/* An emulated write has no msg_id. Eager ones complete in the order of their packets, and others
 * have a send_id. */
static struct request find_request(struct route *route, const struct half *send,
				   const struct half *receive)
{
	int64_t earliest = send->packet - route_error(route, send->packet);
	struct request *request = TAILQ_FIRST(&route->requests), found = { .time = NO_TIME };

	while (request && (request->type != send->type || request->len != send->packet_len ||
			   request->send_id != send->msg_id || request->time < earliest))
		request = TAILQ_NEXT(request, link);
	if (!request || request->time > receive->receive.end)
		return found;
	found = *request;
	for (struct request *other = TAILQ_FIRST(&route->requests), *next; other != request;
	     other = next) {
		next = TAILQ_NEXT(other, link);
		if (packet_types[other->type].protocol == PROTOCOL_EAGER &&
		    packet_types[found.type].protocol == PROTOCOL_EAGER)
			remove_request(route, other);
	}
	remove_request(route, request);
	return found;
}

static struct request first_packet(struct parcel *parcel, const struct half *receive)
{
	if (parcel->arrived)
		return (struct request){ .time = parcel->arrival,
					 parcel->gap_begin,
					 parcel->gap_end };
	if (receive->packet == NO_TIME && parcel->send.type)
		return find_request(parcel->route, &parcel->send, receive);
	return (struct request){ .time = receive->packet, receive->gap_begin, receive->gap_end };
}

static int64_t later_by(int64_t time, int64_t shift)
{
	return time == NO_TIME ? NO_TIME : time + shift;
}

void deliver(struct parcel *parcel, const struct half *receive)
{
	struct route *route = parcel->route;
	const struct joiner *joiner = route->inbox->joiner;
	const struct half *send = &parcel->send;
	struct request packet = first_packet(parcel, receive);
	int64_t arrived = MIN(packet.time, receive->receive.end);
	/* What the clocks' fit leaves over, if anything, is taken out here. */
	int64_t shift = MAX(0, MAX(send->packet, send->send.begin) -
				       (arrived == NO_TIME ? receive->receive.end : arrived));
	struct message message = {
		.id = job_message_id(joiner->job, route->from, send->op),
		.from = route->sender,
		.to = joiner->job->endpoints[send->target],
		.send_op = send->op,
		.recv_op = receive->op,
		.tag = receive->tag,
		.data = send->data,
		.bytes = send->len == NO_SIZE ? receive->len : send->len,
		.send = send->send.begin,
		.posted = send->packet,
		.arrived = later_by(arrived, shift),
		.asked = later_by(MIN(receive->receive.asked, receive->receive.end), shift),
		.received = receive->receive.end + shift,
		.clock_error = route_error(route, send->send.begin),
		.sender_pause = send->send.pause,
		.receiver_pause = receive->receive.pause,
		.post_pause = receive->receive.post_pause,
		.awaited = receive->receive.awaited,
		.backlog = route->inbox->in_lanes,
		.protocol = receive->protocol ?: parcel->protocol,
		.exact = parcel->arrived ||
			 (receive->traffic == TRAFFIC_WRITE && arrived != NO_TIME),
		.tagged = receive->traffic == TRAFFIC_TAGGED,
		.has_data = send->flags & HALF_DATA,
		.shows_gaps = job_shows(joiner->job, EV_GAP),
	};

	route->has_delivered = true;
	if (arrived != NO_TIME && send->packet != NO_TIME)
		message.unpolled =
			MAX(0, MIN(packet.gap_end, arrived) - MAX(packet.gap_begin, send->packet));
	if (joiner->outlet->sink->message && outlet_wants(joiner->outlet, message.send))
		joiner->outlet->sink->message(joiner->outlet->part, &message);
}
