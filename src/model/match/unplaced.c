/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* After a loss, a missing send or arrival would shift every pair, so such sends stay unjoined. */

#include "config.h"

#include "model/match/unplaced.h"

#include "model/match/packet_ids.h"
#include "model/match/queues.h"
#include "model/match/unjoined.h"

static bool allows_id(const struct match_event *send, uint32_t msg_id)
{
	return (int32_t)(msg_id - send->msg_id) >= 0;
}

/* For a message that has both its send and its msg_id. */
static void place(struct pending_msg *msg)
{
	msg->is_unplaced = false;
	msg->send.msg_id = msg->msg_id;
	msg->has_uncertain_send = msg->send.flags & MATCH_UNORDERED;
	if (!msg->has_uncertain_send && msg->source->rx->matcher->emitter->wants.packet)
		packet_ids_on_send(msg->source, &msg->send);
}

void unplaced_add_send(struct src_queue *source, const struct match_event *send)
{
	struct pending_msg *msg = tag_queue_head(tag_queue_find(source, send->traffic, send->tag));

	if (send->send.lost_at != NO_TIME || src_epoch(source))
		return unjoined_report(source->rx->matcher, send, UNJOINED_LOST);
	while (msg && (msg->has_send || !allows_id(send, msg->msg_id)))
		msg = TAILQ_NEXT(msg, link);
	if (!msg) {
		msg = msg_new(source);
		msg->protocol = send->protocol;
		msg->is_unplaced = source->had_unplaced = true;
		TAILQ_INSERT_TAIL(&source->in_flight, msg, link);
	}
	msg->has_send = true;
	msg->send = *send;
	msg_index_by_op(msg);
	if (msg->has_arrival)
		place(msg);
}

void unplaced_on_arrival(struct src_queue *source, const struct match_event *arrival)
{
	const struct pending_msg *numbered = msg_find_by_id(source, arrival->msg_id);

	for (struct pending_msg *msg = TAILQ_FIRST(&source->in_flight), *next;
	     msg && msg != numbered; msg = next) {
		next = TAILQ_NEXT(msg, link);
		if (!msg->is_unplaced || !allows_id(&msg->send, arrival->msg_id))
			continue;
		/* A send with an exact msg_id overlapped no other, so this one was before it. */
		if (numbered || src_epoch(source)) {
			msg_drop(msg, UNJOINED_LOST);
		} else if (msg->send.traffic == arrival->traffic && msg->send.tag == arrival->tag) {
			msg_index_by_id(msg, arrival->msg_id);
			place(msg);
			return;
		}
	}
}
