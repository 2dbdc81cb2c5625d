/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Turns posts and device completions into events.
 *
 * An operation gets its event only once libfabric has accepted it, which is
 * after its packets have gone. Their events wait for it, so that the trace
 * reads in order and no event delays a packet.
 */

#ifndef EFA_TP_VERBS_PKT_EVENT_H
#define EFA_TP_VERBS_PKT_EVENT_H

#include "core/call.h"
#include "verbs/rdm_header.h"
#include "verbs/types.h"

enum efa_tp_pkt_event_type {
	/* packet.kind says which: a send, a receive buffer, a read or a write. */
	EFA_TP_PKT_POSTED,
	EFA_TP_PKT_COMPLETED,
};

struct efa_tp_pkt_event {
	struct efa_tp_packet pkt;
	struct efa_tp_fid_state *ep_state;
	uint64_t wr_id, context;
	uint8_t type;
	/* Of a completion: its ibv_wc_opcode, and whether packet.gid names the sender. */
	uint8_t opcode;
	bool has_source;
};

/* Starts the record of a post or a completion, with all that is not known marked so. */
static inline void efa_tp_pkt_event_init(struct efa_tp_pkt_event *event, const struct efa_tp_qp *qp,
					 enum efa_tp_pkt_event_type type, uint64_t wr_id)
{
	struct efa_tp_packet *pkt = &event->pkt;

	event->ep_state = qp->ep_state;
	event->wr_id = wr_id;
	event->context = 0;
	event->type = type;
	event->has_source = false;
	pkt->card = qp->nic->info.card;
	pkt->qpn = qp->qpn;
	pkt->ah = pkt->peer_qpn = EFA_TP_NONE16;
	pkt->msg_id = pkt->send_id = pkt->recv_id = EFA_TP_NONE32;
	pkt->op = pkt->wr = pkt->len = pkt->data = 0;
	pkt->kind = pkt->type = pkt->has_data = pkt->status = 0;
	pkt->tag = 0;
}

static inline void efa_tp_pkt_event_detach_op(struct efa_tp_pkt_event *event)
{
	event->pkt.op = 0;
	event->context = 0;
}

/* A post belongs to the operation that is being started, if that could have caused it. */
static inline void efa_tp_pkt_event_attach_op(struct efa_tp_pkt_event *event)
{
	const struct efa_tp_call *call = &efa_tp_call;
	uint8_t kind = event->pkt.kind;

	if (call->op && call->ep_state == event->ep_state &&
	    (event->pkt.type ?
		     efa_tp_rdm_type_sent_by(event->pkt.type, call->kind) :
		     kind == call->kind || (kind == EFA_TP_READ && call->kind == EFA_TP_RECV))) {
		event->pkt.op = call->op;
		event->context = call->context;
	}
}

/* Whether any event needs what is posted to a send queue. */
EFA_TP_INLINE bool efa_tp_post_events_enabled(void)
{
	return efa_tracepoint_enabled(packet_send) || efa_tracepoint_enabled(packet_send_ids) ||
	       efa_tracepoint_enabled(packet_read) || efa_tracepoint_enabled(packet_write) ||
	       efa_tracepoint_enabled(packet_done) || efa_tracepoint_enabled(packet_error) ||
	       efa_tracepoint_enabled(post_send) || efa_tracepoint_enabled(post_read) ||
	       efa_tracepoint_enabled(post_write);
}

EFA_TP_INLINE bool efa_tp_wc_events_enabled(bool received)
{
	if (efa_tracepoint_enabled(packet_error) || efa_tracepoint_enabled(handle_completion))
		return true;
	if (!received)
		return efa_tracepoint_enabled(packet_done) ||
		       efa_tracepoint_enabled(handle_tx_completion);
	return efa_tracepoint_enabled(packet_recv) || efa_tracepoint_enabled(packet_recv_ids) ||
	       efa_tracepoint_enabled(packet_remote_write) ||
	       efa_tracepoint_enabled(packet_source) ||
	       efa_tracepoint_enabled(handle_rx_completion);
}

/* Fires the events of `work`, now or after those of the operation that is being started. */
void efa_tp_pkt_event_emit(struct efa_tp_pkt_event *event);

/* Fires what waited. Unless the operation was accepted, the packets were not its own. */
void efa_tp_pkt_event_flush(struct efa_tp_call *call, bool accepted);

#endif /* EFA_TP_VERBS_PKT_EVENT_H */
