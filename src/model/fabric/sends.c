/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The provider numbers the sends and atomics to each peer in the order of the calls, and puts that
 * msg_id into the header of the request (REQ) packet. It usually posts the packet within the call,
 * and the packet's event then names the operation. But it may queue the send, for example until
 * the peer's handshake has arrived, and post the packet from a later call. Counting the calls then
 * shows which send has the packet's msg_id.
 *
 * So a send waits in its peer's queue until its first packet is seen, and MATCH_SEND describes
 * both. A send whose packets cannot be in the trace is emitted at once. Under data path direct no
 * post is seen, but the send's own event has its msg_id.
 */

#include "config.h"

#include "model/fabric/sends.h"

#include <sys/param.h>

#include "model/fabric/lookup.h"
#include "model/fabric/match_output.h"
#include "model/fabric/races.h"
#include "model/fabric/times.h"
#include "model/topology/trace_gaps.h"

/*
 * The longest queue for a peer that seems to use shared memory. If it uses the NIC after all, its
 * sends are waiting for the handshake, and the provider queues no more than this.
 */
#define SHM_SENDS_MAX 16
/* The longest queue for any other peer. */
#define SENDS_MAX 65536

static bool seems_to_use_shm(const struct peer_state *peer)
{
	return peer->may_use_shm && !peer->uses_nic;
}

static void dequeue(struct pending_op *send)
{
	TAILQ_REMOVE(&send->peer->sends.queue, send, tx.link);
	send->peer->sends.queue_len--;
	send->is_queued = false;
	pending_op_release(send);
}

static struct match_event *add_sender_event(struct peer_state *peer, enum match_kind kind,
					    enum op_kind op_kind, uint64_t op)
{
	const struct ep_state *ep = peer->ep;
	struct match_event *match_event =
		match_event_add(ep->replay, kind, peer->number, ep->endpoint->number);

	if (op_kind == OP_WRITE && peer->endpoint)
		match_event->dst = peer->endpoint->first_on_cq;
	match_event->op = op;
	match_event->flags = ep->is_threaded ? MATCH_THREADED : 0;
	match_event->send.lost_at = ep->lost_at;
	return match_event;
}

static struct match_event *emit_send(struct pending_op *send)
{
	const struct op *op = &send->op;
	const struct endpoint *endpoint = op->endpoint;
	struct match_event *match_event =
		add_sender_event(send->peer, MATCH_SEND, op->kind, op->number);
	bool is_shm = seems_to_use_shm(send->peer);

	match_event->traffic = op->kind == OP_WRITE ? TRAFFIC_WRITE : op->flags & FLAG_TAGGED;
	match_event->tag = op->kind == OP_WRITE ? (uint32_t)send->data : op->tag;
	match_event->data = send->data;
	match_event->len = op->bytes;
	match_event->flags |= (op->flags & FLAG_DATA ? MATCH_HAS_DATA : 0) |
			      (is_shm ? MATCH_MAYBE_SHM : 0) |
			      (endpoint->is_unordered || races_involve(send) ? MATCH_UNORDERED : 0);
	match_event->protocol = is_shm		     ? PROTOCOL_SHM :
				op->kind == OP_WRITE ? PROTOCOL_WRITE :
				endpoint->is_direct  ? PROTOCOL_DIRECT :
						       PROTOCOL_UNKNOWN;
	match_event->send.begin = op->begin;
	match_event->send.pause = send->tx.pause;
	match_event->send.has_completion = !(op->flags & (FLAG_SILENT | FLAG_UNTRACKED));
	send->tx.is_emitted = send->tx.needs_end = true;
	return match_event;
}

/* If the endpoint's messages are matched by their headers, such a send can only be counted. */
static void dequeue_without_packet(struct pending_op *send, bool has_failed)
{
	if (!send->tx.is_emitted && op_is_message(&send->op)) {
		struct match_event *match_event = emit_send(send);

		if (has_failed || (send->op.kind == OP_SEND && send->op.endpoint->has_headers)) {
			match_event->flags |= MATCH_FAILED;
			match_event->cause = has_failed ? UNJOINED_FAILED :
					     send->ep->lost_at >= send->returned ?
							  UNJOINED_LOST :
							  UNJOINED_UNRECEIVED;
			/*
			 * It may still be delivered. If it is long, only its completion tells when.
			 */
			send->tx.needs_end = !has_failed && send->op.bytes > EAGER_MAX;
		}
	}
	dequeue(send);
}

static void assign_ordinal(struct pending_op *send)
{
	struct peer_sends *sends = &send->peer->sends;

	send->tx.ordinal = sends->next_ordinal++;
	send->tx.overlaps = send->op.begin < sends->last_returned;
	sends->last_returned = send->returned;
	if (send->tx.overlaps && sends->queue_len)
		TAILQ_LAST(&sends->queue, send_list)->tx.overlaps = true;
}

/* A send that seems to use shared memory is emitted now, and again if it gets a packet. */
static void enqueue(struct pending_op *send)
{
	struct peer_sends *sends = &send->peer->sends;
	bool is_shm = seems_to_use_shm(send->peer);

	if (is_shm)
		emit_send(send);
	TAILQ_INSERT_TAIL(&sends->queue, send, tx.link);
	send->is_queued = true;
	if (++sends->queue_len > (is_shm ? SHM_SENDS_MAX : SENDS_MAX))
		dequeue_without_packet(TAILQ_FIRST(&sends->queue), false);
}

/* For a send between two endpoints that have headers, whose post is not in the trace. */
static void emit_numbered_send(struct pending_op *send, const struct event *event)
{
	struct match_event *match_event = emit_send(send);
	uint64_t numbering = field(event, F_numbering);
	bool is_shm = match_event->flags & MATCH_MAYBE_SHM;

	/* A zero-copy receiver has no shm, and its packets have no header to restore their order.
	 */
	if (send->op.peer->qp_count > 1) {
		match_event->flags = (match_event->flags & ~MATCH_MAYBE_SHM) | MATCH_UNORDERED;
		match_event->protocol = PROTOCOL_DIRECT;
	} else if (numbering == NUMBERED_EXACTLY || numbering == NUMBERED_AT_LEAST) {
		match_event->send.numbering = numbering;
		match_event->msg_id = field(event, F_msg_id);
		match_event->flags |=
			numbering == NUMBERED_EXACTLY && !is_shm ? MATCH_HAS_MSG_ID : 0;
		/* Only the receiver sees the protocol, so the length must tell if it can be long.
		 */
		send->tx.needs_end = is_shm || send->op.bytes > EAGER_MAX;
	} else if (!is_shm) {
		match_event->flags |= MATCH_FAILED;
		match_event->cause = UNJOINED_LOST;
	}
}

void sends_start(struct pending_op *send, const struct event *event)
{
	struct ep_state *ep = send->ep;
	const struct op *op = &send->op;

	if (!send->peer) {
		if (op_is_message(op))
			match_event_add(ep->replay, MATCH_SEND, PEER_UNSPEC, op->endpoint->number)
				->send.begin = op->begin;
		return;
	}
	send->peer->sends.op_count++;
	send->tx.pause = ep->activity->last_pause;
	if (op->kind == OP_SEND || op->kind == OP_ATOMIC) {
		assign_ordinal(send);
		races_record(send);
	}
	if (!op_is_message(op))
		return;
	if (op->flags & FLAG_TAGGED)
		ep->sends.tagged |= op->flags & FLAG_DATA ? TAGGED_WITH_DATA : TAGGED_WITHOUT_DATA;
	ep->sends.has_loopback |= op->peer == op->endpoint;
	if (op->endpoint->has_packets && !op->endpoint->lacks_posts && op->peer &&
	    op->peer->has_packets)
		enqueue(send);
	else if (op->kind == OP_SEND && op->endpoint->has_headers && op->peer &&
		 op->peer->has_headers)
		emit_numbered_send(send, event);
	else
		emit_send(send);
}

/*
 * A packet for a zero-copy receiver has no header, and so no msg_id. The sends that waited for
 * that receiver's handshake are posted in order.
 */
static struct pending_op *find_zero_copy_send(struct peer_state *peer, uint64_t len)
{
	struct pending_op *send;

	TAILQ_FOREACH(send, &peer->sends.queue, tx.link)
		if (send->op.kind == OP_SEND && send->op.bytes == len)
			return send;
	return NULL;
}

/* For a packet whose event names no operation. Returns the queued send that it starts, or NULL. */
static struct pending_op *find_send(struct peer_state *peer, const struct event *event,
				    enum op_kind wr_kind, const struct packet_type *type)
{
	uint32_t ordinal = field(event, F_msg_id) - peer->sends.msg_id_base;
	bool is_write = type->kind == OP_WRITE || field(event, F_has_data);
	struct pending_op *send;

	if (wr_kind == OP_SEND && !field(event, F_type) && peer->ep->endpoint->has_headers)
		return find_zero_copy_send(peer, field(event, F_len));
	if (!is_write && (type->kind != OP_SEND || !peer->sends.knows_msg_ids))
		return NULL;
	TAILQ_FOREACH(send, &peer->sends.queue, tx.link) {
		if (send->op.kind == OP_WRITE && is_write &&
		    (type->kind || (uint32_t)send->data == field(event, F_data)))
			return send;
		if (send->op.kind == OP_SEND && !is_write &&
		    (int32_t)(send->tx.ordinal - ordinal) >= 0)
			return send->tx.ordinal == ordinal && !send->tx.overlaps ? send : NULL;
	}
	return NULL;
}

static void emit_send_with_packet(struct pending_op *send, const struct event *event,
				  const struct packet_type *type)
{
	struct peer_sends *sends = &send->peer->sends;
	struct match_event *match_event = emit_send(send);

	match_event->packet_time = MAX(event_start_time(send->ep->replay, event), send->op.begin);
	match_event->type = field(event, F_type);
	if (send->op.kind == OP_WRITE) {
		match_event->packet_len = field(event, F_len);
		match_event->msg_id = field_or_none(event, F_send_id);
	} else if (type->kind) {
		match_event->flags |= MATCH_HAS_MSG_ID;
		match_event->msg_id = field(event, F_msg_id);
		match_event->protocol = type->protocol;
		send->tx.needs_end = type->protocol > PROTOCOL_MEDIUM;
		/* With threads, one send's ordinal may be wrong, so a known base is kept. */
		if (!sends->knows_msg_ids || !send->ep->is_threaded)
			sends->msg_id_base = match_event->msg_id - send->tx.ordinal;
		sends->knows_msg_ids = true;
	} else {
		match_event->flags |= MATCH_UNORDERED;
		match_event->protocol = PROTOCOL_DIRECT;
	}
}

struct peer_state *sends_packet_posted(struct ep_state *ep, const struct event *event,
				       enum op_kind wr_kind, uint64_t *first_of_op)
{
	const struct packet_type *type = &packet_types[(uint8_t)field(event, F_type)];
	struct pending_op *send =
		field(event, F_op) ? pending_op_find(ep, field(event, F_op)) : NULL;
	struct peer_state *peer = send && send->op.kind != OP_RECV ? send->peer : NULL;

	if (peer)
		lookup_confirm_peer(peer, event);
	else
		peer = lookup_packet_peer(ep, event);
	if (!peer || wr_kind == OP_READ)
		return peer;
	peer->uses_nic |= type->name || !ep->endpoint->has_headers;
	if (!field(event, F_op) && peer->sends.queue_len)
		send = find_send(peer, event, wr_kind, type);
	if (send && send->is_queued && send->peer == peer && send->op.kind != OP_RECV &&
	    (type->name ? type->kind : wr_kind) == send->op.kind) {
		peer->uses_nic = true;
		*first_of_op = send->op.number;
		emit_send_with_packet(send, event, type);
		dequeue(send);
	}
	return peer;
}

void sends_packet_failed(struct ep_state *ep, const struct event *event)
{
	struct match_event *match_event;
	struct peer_state *peer;

	/* After RNR, the provider posts the packet again. */
	if (field(event, F_vendor) == VENDOR_RNR || field(event, F_kind) != OP_SEND ||
	    packet_types[(uint8_t)field(event, F_type)].kind != OP_SEND)
		return;
	peer = lookup_packet_peer(ep, event);
	if (!peer)
		return;
	match_event = add_sender_event(peer, MATCH_SEND_END, OP_SEND, 0);
	match_event->flags |= MATCH_HAS_MSG_ID | MATCH_FAILED;
	match_event->msg_id = field(event, F_msg_id);
}

void sends_complete(struct ep_state *ep, struct pending_op *send,
		    const struct completion *completion)
{
	struct peer_state *peer = send ? send->peer : completion->peer;
	struct match_event *match_event;

	if (send && send->is_queued)
		dequeue_without_packet(send, completion->status);
	/*
	 * The error entry of a send that asked for no completion does not name the send. Without
	 * headers nothing else does, so any of the sends that were emitted may have failed.
	 */
	if (!send && completion->status && !peer && !ep->endpoint->has_headers)
		sends_report_loss(ep);
	/* Without posts, no packet's failure says which message it concerns. */
	if (send && send->tx.is_emitted && completion->status && ep->endpoint->lacks_posts)
		send->tx.needs_end = true;
	if (!peer || (send && !send->tx.needs_end))
		return;
	match_event = add_sender_event(peer, MATCH_SEND_END, send ? send->op.kind : OP_SEND,
				       completion->op);
	match_event->len = send ? send->op.bytes : completion->len;
	match_event->flags |= completion->status ? MATCH_FAILED : 0;
	/* Without its start, the operation may as well have been a write. */
	if (!send && peer->endpoint && peer->endpoint->first_on_cq != peer->number)
		add_sender_event(peer, MATCH_SEND_END, OP_WRITE, completion->op)->len =
			completion->len;
}

void sends_flush(struct peer_state *peer)
{
	for (struct pending_op *send = TAILQ_FIRST(&peer->sends.queue), *next; send; send = next) {
		next = TAILQ_NEXT(send, tx.link);
		dequeue_without_packet(send, false);
	}
	peer->sends.knows_msg_ids = false;
}

void sends_restart(struct peer_state *peer)
{
	sends_flush(peer);
	peer->sends.msg_id_base = -peer->sends.next_ordinal;
	peer->sends.knows_msg_ids = true;
}

/* Whether one of the host's gaps lies between the endpoint's previous events and now. */
static bool is_loss_in_gap(const struct ep_state *ep)
{
	const struct host_replay *replay = ep->replay;
	int64_t since = MIN(ep->sequence.last_op_time,
			    ep->endpoint->has_packets ? ep->sequence.last_packet_time : TIME_MAX);

	return replay->job->is_lossy &&
	       trace_gaps_overlap(replay->host->gaps, replay->host->gap_count,
				  (struct span){ clock_unalign(replay->clock, since),
						 clock_unalign(replay->clock, replay->now) });
}

void sends_report_loss(struct ep_state *ep)
{
	struct host_replay *replay = ep->replay;
	struct peer_state *peer;

	if (!replay->sends.has_emitted_loss && !is_loss_in_gap(ep)) {
		match_event_add(replay, MATCH_HOST_LOSS, PEER_UNSPEC, PEER_UNSPEC);
		replay->sends.has_emitted_loss = true;
	}
	ep->lost_at = replay->now;
	SLIST_FOREACH(peer, &ep->peers, link)
		sends_flush(peer);
}
