/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Posts to a receive queue: which buffer each wr_id stands for. */

#include "verbs/header.h"
#include "verbs/objects.h"

static bool holds_header(const struct efa_tp_qp *qp, const struct ibv_recv_wr *wr)
{
	return qp->rdm_protocol && wr->num_sge == 1 &&
	       efa_tp_is_packet(wr->wr_id, wr->sg_list->addr);
}

static void emit_buffer(const struct efa_tp_qp *qp, const struct ibv_recv_wr *wr)
{
	struct efa_tp_work work;

	efa_tp_work_init(&work, qp, EFA_TP_POSTED, wr->wr_id);
	work.packet.kind = EFA_TP_RECV;
	/* The provider's own buffers serve no operation in particular. */
	if (!wr->next && !holds_header(qp, wr))
		efa_tp_work_claim(&work);
	efa_tp_work_emit(&work);
}

/* `refused` is the first request that the NIC did not take, or NULL. */
static EFA_TP_OUTLINE void buffers_posted(const struct efa_tp_qp *qp, const struct ibv_recv_wr *wr,
					  const struct ibv_recv_wr *refused, uint32_t pushed)
{
	uint32_t taken = 0;

	for (; wr && wr != refused; wr = wr->next) {
		taken += holds_header(qp, wr);
		if (efa_tracepoint_enabled(post_recv))
			emit_buffer(qp, wr);
	}
	if (pushed > taken)
		efa_tp_ring_withdraw(qp->buffers, pushed - taken);
}

/* Buffers are remembered even while nothing is traced: a session may start before they fill. */
int efa_tp_post_recv(struct ibv_qp *ibv_qp, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad)
{
	const struct efa_tp_qp *qp = efa_tp_object(ibv_qp);
	uint32_t pushed = 0;
	int err;

	if (!qp)
		return ((struct efa_tp_card *)efa_tp_object(ibv_qp->context))
			->post_recv(ibv_qp, wr, bad);

	for (const struct ibv_recv_wr *next = wr; next; next = next->next)
		if (holds_header(qp, next))
			pushed += efa_tp_ring_push(qp->buffers, next->wr_id, &next->sg_list->addr,
						   sizeof(uint64_t));
	err = qp->card->post_recv(ibv_qp, wr, bad);
	if (err || efa_tracepoint_enabled(post_recv))
		buffers_posted(qp, wr, err ? *bad : NULL, pushed);
	return err;
}
