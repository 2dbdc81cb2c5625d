/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Makes a message of a send and its receive. */

#include "config.h"

#include <sys/param.h>

#include "model/match/matcher.h"

/* Writes without immediate data complete nothing, so their packets are never taken from here. */
#define WRITE_PACKETS_MAX 8192

struct write_packet {
	TAILQ_ENTRY(write_packet) link;
	int64_t time, gap_begin, gap_end;
	uint32_t send_id;
	uint16_t len;
	uint8_t type;
};

static void remove_packet(struct src_queue *source, struct write_packet *request)
{
	TAILQ_REMOVE(&source->write_packets, request, link);
	source->write_packet_count--;
	free(request);
}

void write_packets_add(struct src_queue *source, const struct match_event *arrival)
{
	struct write_packet *request = memory_resize(NULL, 1, sizeof(*request));

	*request = (struct write_packet){ .time = arrival->packet_time,
					  arrival->gap_begin,
					  arrival->gap_end,
					  arrival->msg_id,
					  arrival->packet_len,
					  arrival->type };
	TAILQ_INSERT_TAIL(&source->write_packets, request, link);
	if (++source->write_packet_count > WRITE_PACKETS_MAX)
		remove_packet(source, TAILQ_FIRST(&source->write_packets));
}

void write_packets_free(struct src_queue *source)
{
	for (struct write_packet *request = TAILQ_FIRST(&source->write_packets), *next; request;
	     request = next) {
		next = TAILQ_NEXT(request, link);
		remove_packet(source, request);
	}
}

/* An emulated write has no msg_id. Eager ones complete in the order of their packets, and others
 * have a send_id. */
static struct write_packet write_packets_take(struct src_queue *source,
					      const struct match_event *send,
					      const struct match_event *receive)
{
	int64_t earliest = send->packet_time - src_clock_error(source, send->packet_time);
	struct write_packet *request = TAILQ_FIRST(&source->write_packets),
			    found = { .time = NO_TIME };

	while (request && (request->type != send->type || request->len != send->packet_len ||
			   request->send_id != send->msg_id || request->time < earliest))
		request = TAILQ_NEXT(request, link);
	if (!request || request->time > receive->receive.end)
		return found;
	found = *request;
	for (struct write_packet *other = TAILQ_FIRST(&source->write_packets), *next;
	     other != request; other = next) {
		next = TAILQ_NEXT(other, link);
		if (packet_types[other->type].protocol == PROTOCOL_EAGER &&
		    packet_types[found.type].protocol == PROTOCOL_EAGER)
			remove_packet(source, other);
	}
	remove_packet(source, request);
	return found;
}

static struct write_packet first_packet(struct pending_msg *msg, const struct match_event *receive)
{
	if (msg->has_arrival)
		return (struct write_packet){ .time = msg->arrival, msg->gap_begin, msg->gap_end };
	if (receive->packet_time == NO_TIME && msg->send.type)
		return write_packets_take(msg->source, &msg->send, receive);
	return (struct write_packet){ .time = receive->packet_time,
				      receive->gap_begin,
				      receive->gap_end };
}

static int64_t shift_time(int64_t time, int64_t shift)
{
	return time == NO_TIME ? NO_TIME : time + shift;
}

void message_report(struct pending_msg *msg, const struct match_event *receive)
{
	struct src_queue *source = msg->source;
	const struct matcher *matcher = source->rx->matcher;
	const struct match_event *send = &msg->send;
	struct write_packet packet = first_packet(msg, receive);
	int64_t arrived = MIN(packet.time, receive->receive.end);
	/* What the clocks' fit leaves over, if anything, is taken out here. */
	int64_t shift = MAX(0, MAX(send->packet_time, send->send.begin) -
				       (arrived == NO_TIME ? receive->receive.end : arrived));
	struct message message = {
		.id = job_message_id(matcher->job, source->peer, send->op),
		.src = source->sender,
		.dst = matcher->job->endpoints[send->real_dst],
		.send_op = send->op,
		.recv_op = receive->op,
		.tag = receive->tag,
		.data = send->data,
		.bytes = send->len == NO_SIZE ? receive->len : send->len,
		.send_begin = send->send.begin,
		.packet_posted = send->packet_time,
		.packet_arrived = shift_time(arrived, shift),
		.recv_begin = shift_time(MIN(receive->receive.asked, receive->receive.end), shift),
		.recv_end = receive->receive.end + shift,
		.clock_error = src_clock_error(source, send->send.begin),
		.sender_pause = send->send.pause,
		.receiver_pause = receive->receive.pause,
		.post_pause = receive->receive.post_pause,
		.waiting_since = receive->receive.awaited,
		.unmatched_count = source->rx->queued_count,
		.protocol = receive->protocol ?: msg->protocol,
		.exact = msg->has_arrival ||
			 (receive->traffic == TRAFFIC_WRITE && arrived != NO_TIME),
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
