/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Makes a message of a send and its receive. */

#include "config.h"

#include <sys/param.h>

#include "model/match/matcher.h"

/* Writes without immediate data complete nothing, so their packets are never taken from here. */
#define REQUESTS_MAX 8192

struct request {
	TAILQ_ENTRY(request) link;
	int64_t time, gap_begin, gap_end;
	uint32_t send_id;
	uint16_t len;
	uint8_t type;
};

static void remove_request(struct src_queue *source, struct request *request)
{
	TAILQ_REMOVE(&source->requests, request, link);
	source->request_count--;
	free(request);
}

void requests_add(struct src_queue *source, const struct match_event *arrival)
{
	struct request *request = memory_resize(NULL, 1, sizeof(*request));

	*request = (struct request){ .time = arrival->packet_time,
				     arrival->gap_begin,
				     arrival->gap_end,
				     arrival->msg_id,
				     arrival->packet_len,
				     arrival->type };
	TAILQ_INSERT_TAIL(&source->requests, request, link);
	if (++source->request_count > REQUESTS_MAX)
		remove_request(source, TAILQ_FIRST(&source->requests));
}

void requests_free(struct src_queue *source)
{
	for (struct request *request = TAILQ_FIRST(&source->requests), *next; request;
	     request = next) {
		next = TAILQ_NEXT(request, link);
		remove_request(source, request);
	}
}

/* An emulated write has no msg_id. Eager ones complete in the order of their packets, and others
 * have a send_id. */
static struct request find_request(struct src_queue *source, const struct match_event *send,
				   const struct match_event *receive)
{
	int64_t earliest = send->packet_time - route_error(source, send->packet_time);
	struct request *request = TAILQ_FIRST(&source->requests), found = { .time = NO_TIME };

	while (request && (request->type != send->type || request->len != send->packet_len ||
			   request->send_id != send->msg_id || request->time < earliest))
		request = TAILQ_NEXT(request, link);
	if (!request || request->time > receive->receive.end)
		return found;
	found = *request;
	for (struct request *other = TAILQ_FIRST(&source->requests), *next; other != request;
	     other = next) {
		next = TAILQ_NEXT(other, link);
		if (packet_types[other->type].protocol == PROTOCOL_EAGER &&
		    packet_types[found.type].protocol == PROTOCOL_EAGER)
			remove_request(source, other);
	}
	remove_request(source, request);
	return found;
}

static struct request first_packet(struct pending_msg *msg, const struct match_event *receive)
{
	if (msg->arrived)
		return (struct request){ .time = msg->arrival, msg->gap_begin, msg->gap_end };
	if (receive->packet_time == NO_TIME && msg->send.type)
		return find_request(msg->source, &msg->send, receive);
	return (struct request){ .time = receive->packet_time,
				 receive->gap_begin,
				 receive->gap_end };
}

static int64_t later_by(int64_t time, int64_t shift)
{
	return time == NO_TIME ? NO_TIME : time + shift;
}

void deliver(struct pending_msg *msg, const struct match_event *receive)
{
	struct src_queue *source = msg->source;
	const struct matcher *matcher = source->rx->matcher;
	const struct match_event *send = &msg->send;
	struct request packet = first_packet(msg, receive);
	int64_t arrived = MIN(packet.time, receive->receive.end);
	/* What the clocks' fit leaves over, if anything, is taken out here. */
	int64_t shift = MAX(0, MAX(send->packet_time, send->send.begin) -
				       (arrived == NO_TIME ? receive->receive.end : arrived));
	struct message message = {
		.id = job_message_id(matcher->job, source->from, send->op),
		.src = source->sender,
		.dst = matcher->job->endpoints[send->real_dst],
		.send_op = send->op,
		.recv_op = receive->op,
		.tag = receive->tag,
		.data = send->data,
		.bytes = send->len == NO_SIZE ? receive->len : send->len,
		.send_begin = send->send.begin,
		.packet_posted = send->packet_time,
		.packet_arrived = later_by(arrived, shift),
		.recv_begin = later_by(MIN(receive->receive.asked, receive->receive.end), shift),
		.recv_end = receive->receive.end + shift,
		.clock_error = route_error(source, send->send.begin),
		.sender_pause = send->send.pause,
		.receiver_pause = receive->receive.pause,
		.post_pause = receive->receive.post_pause,
		.waiting_since = receive->receive.awaited,
		.unmatched_count = source->rx->in_lanes,
		.protocol = receive->protocol ?: msg->protocol,
		.exact = msg->arrived || (receive->traffic == TRAFFIC_WRITE && arrived != NO_TIME),
		.tagged = receive->traffic == TRAFFIC_TAGGED,
		.has_data = send->flags & MATCH_HAS_DATA,
		.shows_gaps = matcher->job->enabled.poll_gaps,
	};

	source->has_delivered = true;
	if (arrived != NO_TIME && send->packet_time != NO_TIME)
		message.unpolled = MAX(0, MIN(packet.gap_end, arrived) -
						  MAX(packet.gap_begin, send->packet_time));
	if (matcher->emitter->wants.message &&
	    emitter_in_range(matcher->emitter, message.send_begin))
		emit_message(matcher->emitter, &message);
}
