/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Emits the events of posted WRs and of work completions.
 *
 * An operation's event is emitted only after the provider has accepted the operation, and so after
 * its packets were posted. The events of those packets are deferred until then. That keeps the
 * trace in order, and no event delays a packet.
 */

#ifndef EFA_TP_VERBS_PKT_EVENT_H
#define EFA_TP_VERBS_PKT_EVENT_H

#include "core/call.h"
#include "verbs/rdm_header.h"
#include "verbs/types.h"

enum efa_tp_pkt_event_type {
	/* A WR was posted. pkt.kind says whether it is a send, a receive, a read or a write. */
	EFA_TP_PKT_POSTED,
	/* A work completion was polled. */
	EFA_TP_PKT_COMPLETED,
	/* The same under data path direct, where its wr_id is unknown. */
	EFA_TP_PKT_COMPLETED_DIRECT,
};

struct efa_tp_pkt_event {
	/* The fields of the efa:packet_* event. */
	struct efa_tp_packet pkt;
	struct efa_tp_fid_state *ep_state;
	uint64_t wr_id;
	/* The application's context of the operation pkt.op, or 0. */
	uint64_t context;
	/* An enum efa_tp_pkt_event_type. */
	uint8_t type;
	/* The enum ibv_wc_opcode of a completion. */
	uint8_t opcode;
	/* pkt.gid and pkt.qkey identify the sender of a received packet. */
	bool has_source;
};

/* Initializes an event with the QP's fields, and marks the others as unknown. */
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

/* A UD completion's length includes the room for a GRH, which was never sent. */
static inline void efa_tp_pkt_event_strip_grh(struct efa_tp_pkt_event *event,
					      const struct efa_tp_qp *qp)
{
	if (qp->datagram && event->pkt.len >= sizeof(struct ibv_grh))
		event->pkt.len -= sizeof(struct ibv_grh);
}

static inline void efa_tp_pkt_event_detach_op(struct efa_tp_pkt_event *event)
{
	event->pkt.op = 0;
	event->context = 0;
}

/*
 * Attributes a WR to the operation that this thread is posting, if that operation can have caused
 * it. The provider may also post WRs for other operations during the call.
 */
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

/* Returns whether any enabled event needs the WRs that are posted to a send queue. */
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

/* Emits the event now, or defers it until after the event of the operation that is being posted. */
void efa_tp_pkt_event_emit(struct efa_tp_pkt_event *event);

/*
 * Emits the deferred events. If the operation was not `accepted`, the packets cannot have been its
 * own, so they are detached from it first.
 */
void efa_tp_pkt_event_flush(struct efa_tp_call *call, bool accepted);

#endif /* EFA_TP_VERBS_PKT_EVENT_H */
