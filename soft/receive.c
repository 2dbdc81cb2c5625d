/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Accepts receive WRs, and fills their buffers from the QP's RX ring. */

#include "receive.h"

#include "ah.h"
#include "cq_ring.h"
#include "mr.h"
#include "process.h"
#include "rx_ring.h"

static uint32_t data_offset(const struct soft_qp *qp)
{
	return qp->datagram ? SOFT_GRH_SIZE : 0;
}

int soft_receive_add_wr(struct soft_qp *qp, const struct ibv_recv_wr *ibv_wr)
{
	enum ibv_qp_state state = qp->ibv.qp_base.state;
	struct soft_recv_wr *wr;
	uint64_t size = 0;

	if (soft_qp_inherited(qp))
		return EIO;
	if (state == IBV_QPS_RESET || (uint32_t)ibv_wr->num_sge > qp->cap.max_recv_sge)
		return EINVAL;
	if (qp->rq_used == qp->cap.max_recv_wr)
		return ENOMEM;

	wr = &qp->recv_wrs[(qp->first_recv_wr + qp->recv_wr_count++) % qp->cap.max_recv_wr];
	wr->wr_id = ibv_wr->wr_id;
	wr->num_sge = ibv_wr->num_sge;
	for (int i = 0; i < ibv_wr->num_sge; i++) {
		wr->sges[i] = ibv_wr->sg_list[i];
		size += ibv_wr->sg_list[i].length;
	}
	qp->rq_used++;
	soft_rx_ring_add_buffer(qp->rx_ring, size > data_offset(qp) ? size - data_offset(qp) : 0);
	return 0;
}

int soft_post_recv(struct ibv_qp *ibv_qp, struct ibv_recv_wr *ibv_wr, struct ibv_recv_wr **bad)
{
	int error = 0;

	soft_lock();
	while (ibv_wr && !(error = soft_receive_add_wr(soft_qp(ibv_qp), ibv_wr)))
		ibv_wr = ibv_wr->next;
	soft_unlock();
	if (error)
		*bad = ibv_wr;
	return error;
}

static enum soft_status copy_payload(const struct soft_qp *qp, const struct soft_recv_wr *wr,
				     const char *payload, size_t len)
{
	struct iovec iov[SOFT_MAX_RQ_SGE];
	int count = soft_sges_to_iov(qp, wr->sges, wr->num_sge, IBV_ACCESS_LOCAL_WRITE, iov);
	size_t skip = data_offset(qp);

	if (count < 0)
		return SOFT_INVALID_LKEY;
	for (int i = 0; i < count && len; i++) {
		size_t skipped = skip < iov[i].iov_len ? skip : iov[i].iov_len;
		size_t part = iov[i].iov_len - skipped < len ? iov[i].iov_len - skipped : len;

		memcpy((char *)iov[i].iov_base + skipped, payload, part);
		skip -= skipped;
		payload += part;
		len -= part;
	}
	return len ? SOFT_BAD_LENGTH : SOFT_OK;
}

static void receive_pkt(struct soft_qp *qp, struct soft_cq *cq, const struct soft_pkt *pkt)
{
	struct soft_cqe cqe = {
		.qp = qp,
		.opcode = IBV_WC_RECV_RDMA_WITH_IMM,
		.wr_opcode = pkt->flags & SOFT_PKT_WRITE ? SOFT_WRITE : SOFT_SEND,
		.len = pkt->len,
		.imm_data = pkt->imm_data,
		.pkt_flags = pkt->flags,
		.src_interface_id = pkt->src_interface_id,
		.src_qpn = pkt->src_qpn,
		.src_ahn = soft_ahn_of(qp->nic, pkt->src_interface_id),
	};

	if (!(pkt->flags & SOFT_PKT_UNSOLICITED)) {
		const struct soft_recv_wr *wr = &qp->recv_wrs[qp->first_recv_wr];

		qp->first_recv_wr = (qp->first_recv_wr + 1) % qp->cap.max_recv_wr;
		qp->recv_wr_count--;
		cqe.wr_id = wr->wr_id;
		if (!(pkt->flags & SOFT_PKT_WRITE)) {
			cqe.opcode = IBV_WC_RECV;
			cqe.len += data_offset(qp);
			cqe.status = copy_payload(qp, wr, (const char *)(pkt + 1), pkt->len);
		}
	}
	soft_cq_ring_push(cq, &cqe);
}

void soft_receive_progress(struct soft_qp *qp)
{
	struct soft_cq *cq = soft_cq(qp->ibv.qp_base.recv_cq);
	const struct soft_pkt *pkt;

	if (soft_qp_inherited(qp))
		return;
	while ((pkt = soft_rx_ring_peek(qp->rx_ring))) {
		/*
		 * Unsolicited writes are not limited by posted buffers. Where a NIC's CQ would
		 * overrun, leave them in the ring instead.
		 */
		if (pkt->flags & SOFT_PKT_UNSOLICITED && cq->unsolicited == (uint32_t)cq->ibv.cqe)
			break;
		receive_pkt(qp, cq, pkt);
		soft_rx_ring_pop(qp->rx_ring, pkt);
	}
}
