/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Takes a message's times from its send, its first packet and its receive. */

#include "config.h"

#include "model/match/message.h"

#include <sys/param.h>

#include "model/match/write_packets.h"

static struct packet_poll first_packet(struct pending_msg *msg, const struct match_event *receive)
{
	if (msg->has_arrival)
		return msg->first_packet;
	/* A send with a packet type but no arrival may be an emulated write. */
	if (receive->packet_time == NO_TIME && msg->send.type)
		return write_packets_take(msg->source, &msg->send, receive);
	/* A packet without a header comes with the completion that it caused. */
	return packet_poll_of(receive);
}

static int64_t shift_time(int64_t time, int64_t shift)
{
	return time == NO_TIME ? NO_TIME : time + shift;
}

static struct span shift_span(struct span span, int64_t shift)
{
	return (struct span){ shift_time(span.begin, shift), shift_time(span.end, shift) };
}

void message_report(struct pending_msg *msg, const struct match_event *receive)
{
	struct src_queue *source = msg->source;
	const struct matcher *matcher = source->rx->matcher;
	const struct match_event *send = &msg->send;
	struct packet_poll packet = first_packet(msg, receive);
	int64_t arrived = MIN(packet.time, receive->receive.end);
	/* If clock error puts the arrival before the send, the receiver's times move by this. */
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
		.recv_begin =
			shift_time(MIN(receive->receive.take_begin, receive->receive.end), shift),
		.recv_end = receive->receive.end + shift,
		.clock_error = src_clock_error(source, send->send.begin),
		.sender_pause = send->send.pause,
		.receiver_pause = shift_span(receive->receive.pause, shift),
		.post_pause = shift_span(receive->receive.post_pause, shift),
		.waiting_since = shift_time(receive->receive.waiting_since, shift),
		.shift = shift,
		.unmatched_count = source->rx->queued_count,
		.protocol = receive->protocol ?: msg->protocol,
		.exact = msg->has_arrival ||
			 (receive->traffic == TRAFFIC_WRITE && arrived != NO_TIME),
		.tagged = receive->traffic == TRAFFIC_TAGGED,
		.has_data = send->flags & MATCH_HAS_DATA,
		.shows_gaps = matcher->job->enabled.poll_gaps,
	};

	source->has_delivered = true;
	if (arrived != NO_TIME && message_wire_begin(&message) != NO_TIME)
		message.unpolled =
			MAX(0, MIN(packet.gap_end, arrived) -
				       MAX(packet.gap_begin, message_wire_begin(&message)));
	if (matcher->emitter->wants.message &&
	    emitter_in_range(matcher->emitter, message.send_begin))
		emit_message(matcher->emitter, &message);
}
