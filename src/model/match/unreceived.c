/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A message is left out if it failed, is a write, or may have been taken by an unseen receive. */

#include "config.h"

#include "model/match/unreceived.h"

#include "model/match/queues.h"

void unreceived_discount(struct rx_ctx *rx, uint64_t tag)
{
	struct src_queue *source;

	if (!rx->matcher->emitter->wants.unreceived)
		return;
	LIST_FOREACH(source, &rx->active, active_link) {
		for (enum traffic traffic = 0; traffic <= TRAFFIC_TAGGED; traffic++) {
			struct tag_queue *queue = tag_queue_find(source, traffic, tag);

			if (queue)
				queue->maybe_taken++;
		}
	}
}

static void report_msg(const struct pending_msg *msg)
{
	const struct src_queue *source = msg->source;
	const struct emitter *emitter = source->rx->matcher->emitter;
	const struct match_event *send = &msg->send;
	enum traffic traffic = msg->queue ? msg->queue->traffic : send->traffic;
	struct unreceived_msg unreceived = {
		.src = source->sender,
		.dst = source->rx->endpoint,
		.send_op = msg->has_send ? send->op : 0,
		.tag = msg->queue ? msg->queue->tag : send->tag,
		.bytes = msg->has_send ? send->len : NO_SIZE,
		.send_begin = msg->has_send ? send->send.begin : NO_TIME,
		.packet_posted = msg->has_send ? send->packet_time : NO_TIME,
		.packet_arrived = msg->has_arrival ? msg->first_packet.time : NO_TIME,
		.tagged = traffic == TRAFFIC_TAGGED,
		.has_earlier_delivery = source->has_delivered,
	};

	if (!msg->failed && msg->epoch == src_epoch(source) && traffic != TRAFFIC_WRITE &&
	    emitter_in_range(emitter,
			     msg->has_send ? unreceived.send_begin : unreceived.packet_arrived))
		emit_unreceived(emitter, &unreceived);
}

void unreceived_report(const struct src_queue *source)
{
	const struct pending_msg *msg;
	const struct tag_queue *queue;

	if (!source->rx->matcher->emitter->wants.unreceived)
		return;
	LIST_FOREACH(queue, &source->queues, link) {
		uint32_t position = 0;

		TAILQ_FOREACH(msg, &queue->msgs, link)
			if (position++ >= queue->maybe_taken)
				report_msg(msg);
	}
	TAILQ_FOREACH(msg, &source->in_flight, link)
		report_msg(msg);
}
