/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The evidence of a delivery is the message's packets, or else the completion of its send. */

#include "config.h"

#include "model/match/delivery.h"

enum size_class msg_size_class(const struct pending_msg *msg)
{
	if (msg->has_arrival)
		return msg->protocol > PROTOCOL_MEDIUM ? SIZE_LONG : SIZE_SHORT;
	if (msg->send.traffic == TRAFFIC_WRITE)
		return SIZE_SHORT;
	return size_class_of(msg->source, msg->send.len);
}

int64_t msg_delivered_by(const struct pending_msg *msg)
{
	const struct match_event *send = &msg->send;

	if (msg->has_arrival && msg_size_class(msg) == SIZE_SHORT)
		return msg->last_packet_at;
	/* shm copies a small message during the send's call. */
	if (msg->protocol == PROTOCOL_SHM && send->len <= EAGER_MAX)
		return send->time;
	if (msg->send_end != NO_TIME)
		return msg->send_end;
	if (msg->has_arrival || send->len > MEDIUM_MAX ||
	    (send->send.has_completion && is_taken_on_arrival(msg->source->rx, send)))
		return DELIVERY_UNKNOWN;
	return send->time + src_clock_error(msg->source, send->time) + DELIVERY_MAX_NS;
}
