/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Converts the descriptors of a QP's send and receive queues to WRs. */

#include "direct_wq.h"

#include "ah.h"
#include "descriptors.h"
#include "receive.h"
#include "transmit.h"

static bool has_entry(const struct soft_direct_ring *ring, const _Atomic uint32_t *doorbell)
{
	return (uint16_t)atomic_load_explicit(doorbell, memory_order_acquire) !=
	       (uint16_t)ring->position;
}

/* libfabric marks every buffer of a WR as the first, so only the mark on the last one counts. */
static void fetch_recv_wr(struct soft_qp *qp)
{
	struct ibv_sge sges[SOFT_MAX_RQ_SGE];
	struct ibv_recv_wr wr = { .sg_list = sges };
	const struct soft_rx_desc *desc;

	do {
		desc = soft_direct_ring_next(&qp->direct.rq);
		wr.wr_id = desc->req_id;
		if ((uint32_t)wr.num_sge < qp->cap.max_recv_sge)
			sges[wr.num_sge++] =
				(struct ibv_sge){ desc->addr, desc->len,
						  desc->lkey_ctrl & SOFT_DESC_LKEY_MASK };
	} while (!(desc->lkey_ctrl & SOFT_RX_LAST) &&
		 has_entry(&qp->direct.rq, &qp->rx_ring->rq_doorbell));
	soft_receive_add_wr(qp, &wr);
	atomic_store_explicit(&qp->rx_ring->rq_fetched, qp->direct.rq.position,
			      memory_order_release);
}

static void set_sges(struct soft_send_wr *wr, const struct soft_buf_desc *buffers, uint8_t count)
{
	uint64_t len = 0;

	for (uint8_t i = 0; i < count; i++) {
		wr->sges[i] = (struct ibv_sge){ buffers[i].addr, buffers[i].len,
						buffers[i].key & SOFT_DESC_LKEY_MASK };
		len += buffers[i].len;
	}
	wr->num_sge = count;
	wr->len = len < UINT32_MAX ? len : UINT32_MAX;
}

static enum soft_status decode_send(const struct soft_qp *qp, const struct soft_tx_desc *desc,
				    struct soft_send_wr *wr)
{
	if (desc->length > (wr->is_inline ? qp->cap.max_inline_data : qp->cap.max_send_sge))
		return SOFT_BAD_LENGTH;
	if (wr->is_inline) {
		memcpy(wr->inline_data, desc->inline_data, desc->length);
		wr->len = desc->length;
	} else {
		set_sges(wr, desc->buffers, desc->length);
	}
	return SOFT_OK;
}

static enum soft_status decode_rdma(const struct soft_qp *qp, const struct soft_tx_desc *desc,
				    struct soft_send_wr *wr)
{
	bool supported = wr->opcode == SOFT_READ ? soft_settings.rdma_read && !wr->has_imm :
						   soft_settings.rdma_write;

	if (!supported || qp->datagram || wr->is_inline)
		return SOFT_UNSUPPORTED_OP;
	if (desc->length > 1)
		return SOFT_BAD_LENGTH;
	set_sges(wr, &desc->rdma.local, desc->length);
	wr->rkey = desc->rdma.remote.key;
	wr->remote_addr = desc->rdma.remote.addr;
	return wr->len == desc->rdma.remote.len ? SOFT_OK : SOFT_BAD_LENGTH;
}

/* Fills in `wr`, which is zeroed. `phase` is the phase bit that the descriptor must have. */
static enum soft_status decode(const struct soft_qp *qp, const struct soft_tx_desc *desc,
			       uint8_t phase, struct soft_send_wr *wr)
{
	uint8_t opcode = desc->ctrl1 & SOFT_TX_OP_MASK;

	wr->wr_id = desc->req_id;
	if (!(desc->ctrl1 & SOFT_TX_META_DESC) || (desc->ctrl2 & SOFT_TX_PHASE) != phase ||
	    opcode > SOFT_WRITE)
		return SOFT_UNSUPPORTED_OP;
	wr->opcode = opcode;
	wr->is_inline = desc->ctrl1 & SOFT_TX_INLINE;
	wr->has_imm = desc->ctrl1 & SOFT_TX_HAS_IMM;
	wr->imm_data = htobe32(desc->imm_data);
	if (!soft_address_of_ahn(qp->nic, desc->ahn, &wr->dest))
		return SOFT_INVALID_AH;
	wr->dest.qpn = desc->dest_qpn;
	wr->qkey = desc->qkey;
	return opcode == SOFT_SEND ? decode_send(qp, desc, wr) : decode_rdma(qp, desc, wr);
}

static void fetch_send_wr(struct soft_qp *qp)
{
	uint8_t phase = soft_direct_ring_odd_pass(&qp->direct.sq) ? SOFT_TX_PHASE : 0;
	struct soft_tx_desc *desc = soft_direct_ring_next(&qp->direct.sq);
	struct soft_send_wr wr = { 0 };
	enum soft_status status = decode(qp, desc, phase, &wr);

	/*
	 * A NIC's send queue cannot be read back, but a CPU can read any page that it can write.
	 * Erase the entry, so that a program that reads it does not work here either.
	 */
	memset(desc, 0xff, sizeof(*desc));
	if (status)
		soft_transmit_reject(qp, &wr, status);
	else
		soft_transmit(qp, &wr);
}

bool soft_direct_wq_fetch(struct soft_qp *qp)
{
	struct soft_direct_qp *direct = &qp->direct;
	enum ibv_qp_state state = qp->ibv.qp_base.state;
	uint32_t rq_before = direct->rq.position, sq_before = direct->sq.position;

	/* The ring can hold more WRs than the QP. The others stay in it until there is room. */
	while (state != IBV_QPS_RESET && qp->rq_used < qp->cap.max_recv_wr &&
	       has_entry(&direct->rq, &qp->rx_ring->rq_doorbell))
		fetch_recv_wr(qp);
	/* Stop after one pass, so that a sender that never pauses cannot keep the process lock. */
	while (state == IBV_QPS_RTS && direct->sq.position - sq_before < direct->sq.size &&
	       has_entry(&direct->sq, &direct->sq_doorbell))
		fetch_send_wr(qp);
	return direct->rq.position != rq_before || direct->sq.position != sq_before;
}
