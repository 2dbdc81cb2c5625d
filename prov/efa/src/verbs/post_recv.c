/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The wrapper of post_recv, which fills each QP's `recv_ring`. */

#include "verbs/post_recv.h"

#include "verbs/object_map.h"
#include "verbs/pkt_event.h"
#include "verbs/rdm_header.h"
#include "verbs/types.h"
#include "verbs/wr_ring.h"

static bool holds_header(const struct efa_tp_qp *qp, const struct ibv_recv_wr *wr)
{
	return qp->rdm_protocol && wr->num_sge == 1 &&
	       efa_tp_is_rdm_packet(wr->wr_id, wr->sg_list->addr);
}

static void emit_post_recv(const struct efa_tp_qp *qp, const struct ibv_recv_wr *wr)
{
	struct efa_tp_pkt_event event;

	efa_tp_pkt_event_init(&event, qp, EFA_TP_PKT_POSTED, wr->wr_id);
	event.pkt.kind = EFA_TP_RECV;
	/* The provider's own packet buffers belong to no particular operation. */
	if (!wr->next && !holds_header(qp, wr))
		efa_tp_pkt_event_attach_op(&event);
	efa_tp_pkt_event_emit(&event);
}

/*
 * `refused` is the first WR that the NIC did not accept, or NULL. `pushed` counts the entries that
 * were added to the ring.
 */
static EFA_TP_NOINLINE void handle_posted(const struct efa_tp_qp *qp, const struct ibv_recv_wr *wr,
					  const struct ibv_recv_wr *refused, uint32_t pushed)
{
	uint32_t accepted = 0;

	for (; wr && wr != refused; wr = wr->next) {
		accepted += holds_header(qp, wr);
		if (efa_tracepoint_enabled(post_recv))
			emit_post_recv(qp, wr);
	}
	if (pushed > accepted)
		efa_tp_ring_undo_push(qp->recv_ring, pushed - accepted);
}

/* Saves the buffers even while no event is enabled, since a session may start before they fill. */
int efa_tp_post_recv(struct ibv_qp *ibv_qp, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad)
{
	const struct efa_tp_qp *qp = efa_tp_object_find(ibv_qp);
	uint32_t pushed = 0;
	int err;

	if (!qp)
		return ((struct efa_tp_nic *)efa_tp_object_find(ibv_qp->context))
			->post_recv(ibv_qp, wr, bad);

	for (const struct ibv_recv_wr *next = wr; next; next = next->next)
		if (holds_header(qp, next))
			pushed += efa_tp_ring_push(qp->recv_ring, next->wr_id, &next->sg_list->addr,
						   sizeof(uint64_t));
	err = qp->nic->post_recv(ibv_qp, wr, bad);
	if (err || efa_tracepoint_enabled(post_recv))
		handle_posted(qp, wr, err ? *bad : NULL, pushed);
	return err;
}
