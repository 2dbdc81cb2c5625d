/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The EFA provider numbers the messages to each peer by msg_id, and the receiver matches them in
 * that order. If the trace has packet headers, a message enters its tag queue when it arrives, and
 * the msg_id connects the arrival to the send. Without headers, it enters when it is sent.
 */

#include "config.h"

#include "model/match/msg_events.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/compare.h"
#include "model/match/delivery.h"
#include "model/match/loss.h"
#include "model/match/packet_ids.h"
#include "model/match/queues.h"
#include "model/match/unjoined.h"
#include "model/match/unplaced.h"
#include "model/match/write_packets.h"

static void add_send(struct src_queue *source, const struct match_event *send);

/* For a send that was assumed to use shm. Without posts, the replay never produces it again. */
static void add_send_through_nic(struct src_queue *source, struct match_event send)
{
	send.flags &= ~MATCH_MAYBE_SHM;
	send.flags |= send.send.numbering == NUMBERED_EXACTLY ? MATCH_HAS_MSG_ID : 0;
	send.protocol = send.traffic == TRAFFIC_WRITE ? PROTOCOL_WRITE : PROTOCOL_UNKNOWN;
	add_send(source, &send);
}

static bool lacks_posts(const struct src_queue *source)
{
	return source->sender && source->sender->lacks_posts;
}

static int by_op(const void *left, const void *right)
{
	return COMPARE(((const struct match_event *)left)->op,
		       ((const struct match_event *)right)->op);
}

static void remove_shm_msgs(struct src_queue *source)
{
	struct match_event *sends = memory_resize(NULL, source->queued_count + 1, sizeof(*sends));
	size_t count = 0;

	for (struct tag_queue *queue = LIST_FIRST(&source->queues), *next_queue; queue;
	     queue = next_queue) {
		next_queue = LIST_NEXT(queue, link);
		for (struct pending_msg *msg = TAILQ_FIRST(&queue->msgs), *next; msg; msg = next) {
			next = TAILQ_NEXT(msg, link);
			if (msg->protocol != PROTOCOL_SHM)
				continue;
			if (lacks_posts(source))
				sends[count++] = msg->send;
			msg_remove(msg);
		}
	}
	qsort(sends, count, sizeof(*sends), by_op);
	for_each(send, sends, count)
		add_send_through_nic(source, *send);
	free(sends);
}

/*
 * The source has proved not to use shm. Sends that were assumed to use it are removed without a
 * report, because each is added again: by the replay with its packet, or else here.
 */
static void switch_to_nic(struct src_queue *source)
{
	if (source->maybe_shm)
		remove_shm_msgs(source);
	source->maybe_shm = false;
	source->uses_nic = true;
}

/*
 * Handles what a send or its completion says about the sender's threads and lost events. With
 * headers, the arrivals fill the queues, so a sender's loss leaves their order right. It can only
 * hide the completions of long sends. Without headers, the queues also lack the lost sends.
 */
static void update_sender(struct src_queue *source, const struct match_event *event,
			  bool has_header)
{
	int64_t lost_at = event->send.lost_at;

	source->is_threaded |= event->flags & MATCH_THREADED;
	if (lost_at == NO_TIME)
		return;
	lost_at += src_clock_error(source, lost_at);
	loss_add_missing(source, SIZE_LONG, lost_at);
	if (has_header || event->send.lost_at <= source->sender_lost_at)
		return;
	source->sender_lost_at = event->send.lost_at;
	loss_invalidate_source(source);
	loss_add_missing(source, SIZE_SHORT,
			 lost_at + (event->flags & MATCH_MAYBE_SHM ? 0 : DELIVERY_MAX_NS));
}

static void add_send(struct src_queue *source, const struct match_event *send)
{
	bool has_msg_id = send->flags & MATCH_HAS_MSG_ID;
	bool is_unplaced =
		send->send.numbering == NUMBERED_AT_LEAST && !(send->flags & MATCH_MAYBE_SHM);
	struct pending_msg *msg;

	update_sender(source, send, has_msg_id || is_unplaced);
	source->last_send_begin = MAX(source->last_send_begin, send->send.begin);
	if (is_unplaced)
		return unplaced_add_send(source, send);
	if (has_msg_id && source->rx->matcher->emitter->wants.packet)
		packet_ids_on_send(source, send);

	/* The arrival may have come first. A message that has a send already is an older one. */
	msg = has_msg_id ? msg_find_by_id(source, send->msg_id) : msg_new(source);
	if (!msg || msg->has_send)
		msg = msg_new_with_id(source, send->msg_id);
	msg->has_send = true;
	msg->send = *send;
	if (!msg->has_arrival)
		msg->protocol = send->protocol;
	if (!has_msg_id)
		msg_enqueue(msg, send->traffic, send->tag);
	else if (!msg->has_arrival)
		TAILQ_INSERT_TAIL(&source->in_flight, msg, link);
	/* Only these sends have a MATCH_SEND_END that names the operation. */
	if (!has_msg_id || send->protocol > PROTOCOL_MEDIUM || send->send.numbering)
		msg_index_by_op(msg);
}

void msg_on_send(struct src_queue *source, const struct match_event *send)
{
	if (send->flags & MATCH_FAILED)
		return unjoined_report(source->rx->matcher, send, send->cause);
	if (!(send->flags & MATCH_MAYBE_SHM)) {
		switch_to_nic(source);
		add_send(source, send);
	} else if (!source->uses_nic) {
		source->maybe_shm = true;
		add_send(source, send);
	} else if (lacks_posts(source)) {
		add_send_through_nic(source, *send);
	}
}

void msg_on_send_end(struct src_queue *source, const struct match_event *end)
{
	struct pending_msg *msg = end->flags & MATCH_HAS_MSG_ID ?
					  msg_find_by_id(source, end->msg_id) :
					  msg_find_by_op(source, end->op);
	bool has_header = source->rx->endpoint->has_headers && source->sender &&
			  source->sender->has_headers && !source->maybe_shm;
	int64_t time = end->time + src_clock_error(source, end->time);

	if (msg ? is_taken_on_arrival(source->rx, &msg->send) : source->rx->endpoint->is_direct)
		time += cq_lag_max(source->rx->endpoint);
	update_sender(source, end, has_header);
	if (msg && end->flags & MATCH_FAILED)
		msg->failed = true;
	if (msg) {
		msg->send_end = time;
		msg->completed_at = end->time;
	}
	/* The queues lack a message that is not pending, and one whose arrival was lost. */
	if (msg ? !msg->queue && !msg->failed : !msg_was_taken(source, end->op))
		loss_add_missing(source, has_header ? SIZE_LONG : size_class_of(source, end->len),
				 time);
	/* A failed send may have been delivered or not, and only an arrival would show which. */
	if (end->flags & MATCH_FAILED && !has_header)
		loss_invalidate_source(source);
}

void msg_on_arrival(struct src_queue *source, const struct match_event *arrival)
{
	struct pending_msg *msg;

	switch_to_nic(source);
	if (arrival->traffic == TRAFFIC_WRITE)
		return write_packets_add(source, arrival);
	if (source->had_unplaced)
		unplaced_on_arrival(source, arrival);
	/* Arrivals come in order of msg_id, so those of all earlier sends were lost. */
	while ((msg = TAILQ_FIRST(&source->in_flight)) && !msg->is_unplaced &&
	       (int32_t)(msg->msg_id - arrival->msg_id) < 0)
		msg_drop(msg, UNJOINED_LOST);
	msg = msg_find_by_id(source, arrival->msg_id);
	if (msg && !msg->has_arrival)
		TAILQ_REMOVE(&source->in_flight, msg, link);
	else
		msg = msg_new_with_id(source, arrival->msg_id);
	msg->has_arrival = source->has_delivered = true;
	msg->protocol = arrival->protocol;
	msg->first_packet = packet_poll_of(arrival);
	msg->matchable_at = msg->last_packet_at = arrival->time;
	msg_enqueue(msg, arrival->traffic, arrival->tag);
}

void msg_on_further_packet(struct src_queue *source, const struct match_event *packet)
{
	struct pending_msg *msg = msg_find_by_id(source, packet->msg_id);

	if (msg && msg->has_arrival) {
		msg->last_packet_at = packet->time;
		msg->protocol = packet->protocol;
		return;
	}
	/* The message may have gone into an ambiguous set. */
	if (!LIST_EMPTY(&source->rx->ambiguous))
		return;
	/* Otherwise the queues lack it, as when the event of its first packet was lost. */
	if (!src_epoch(source))
		loss_invalidate_source(source);
	loss_add_missing(source, packet->protocol == PROTOCOL_MEDIUM ? SIZE_SHORT : SIZE_LONG,
			 packet->time);
}
