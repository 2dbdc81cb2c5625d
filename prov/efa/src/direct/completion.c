/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A send's completion names neither its peer nor its packet, and its post was not seen. */

#include "direct/completion.h"

#include <endian.h>

/* For each status of the NIC, the enum ibv_wc_status that libefa reports. */
static const uint8_t wc_statuses[] = {
	[1] = IBV_WC_WR_FLUSH_ERR,	 [2 ... 4] = IBV_WC_LOC_QP_OP_ERR,
	[5] = IBV_WC_LOC_PROT_ERR,	 [6] = IBV_WC_LOC_LEN_ERR,
	[7] = IBV_WC_REM_ACCESS_ERR,	 [8] = IBV_WC_REM_ABORT_ERR,
	[9] = IBV_WC_REM_INV_RD_REQ_ERR, [10] = IBV_WC_RNR_RETRY_EXC_ERR,
	[11] = IBV_WC_REM_INV_REQ_ERR,	 [12] = IBV_WC_BAD_RESP_ERR,
	[13] = IBV_WC_RESP_TIMEOUT_ERR,	 [14] = IBV_WC_REM_OP_ERR,
	[15] = IBV_WC_RESP_TIMEOUT_ERR,	 [18] = IBV_WC_REM_INV_REQ_ERR,
};

static uint8_t wc_status_of(uint8_t status)
{
	return status < efa_tp_array_size(wc_statuses) && wc_statuses[status] ?
		       wc_statuses[status] :
		       IBV_WC_GENERAL_ERR;
}

static void describe_rx(struct efa_tp_pkt_event *event, const struct efa_tp_qp *qp,
			const struct efa_tp_cqe *cqe, bool has_gids)
{
	struct efa_tp_packet *pkt = &event->pkt;

	pkt->len = cqe->len;
	pkt->ah = cqe->ah;
	pkt->peer_qpn = cqe->peer_qpn;
	if (event->opcode == IBV_WC_RECV_RDMA_WITH_IMM) {
		pkt->len |= (uint32_t)cqe->len_high << 16;
		pkt->data = htobe32(cqe->data);
	} else if (has_gids && cqe->ah == EFA_TP_UNKNOWN_AHN) {
		memcpy(pkt->gid, cqe->gid, sizeof(pkt->gid));
		pkt->qkey = EFA_TP_NONE32;
		event->has_source = true;
	}
	efa_tp_pkt_event_strip_grh(event, qp);
}

void efa_tp_completion_describe(struct efa_tp_pkt_event *event, const struct efa_tp_qp *qp,
				const struct efa_tp_cqe *cqe, bool has_gids)
{
	uint8_t op = cqe->flags & EFA_TP_CQE_OP_MASK;
	struct efa_tp_packet *pkt = &event->pkt;

	efa_tp_pkt_event_init(event, qp, EFA_TP_PKT_COMPLETED_DIRECT, 0);
	if (cqe->status) {
		pkt->status = wc_status_of(cqe->status);
		pkt->vendor = cqe->status;
	}
	if ((cqe->flags & EFA_TP_CQE_QUEUE_MASK) == EFA_TP_CQE_SEND_QUEUE) {
		event->opcode = IBV_WC_SEND;
		pkt->kind = op == EFA_TP_CQE_OP_READ  ? EFA_TP_READ :
			    op == EFA_TP_CQE_OP_WRITE ? EFA_TP_WRITE :
							EFA_TP_SEND;
		return;
	}
	event->opcode = op == EFA_TP_CQE_OP_WRITE ? IBV_WC_RECV_RDMA_WITH_IMM : IBV_WC_RECV;
	pkt->kind = EFA_TP_RECV;
	if (!cqe->status)
		describe_rx(event, qp, cqe, has_gids);
}
