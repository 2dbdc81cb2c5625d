/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Polls a CQ, through ibv_poll_cq() or the extended interface of ibv_start_poll(). */

#include "poll.h"

#include <sched.h>

#include "address.h"
#include "comp_channel.h"
#include "cq_ring.h"
#include "efadv.h"
#include "process.h"
#include "receive.h"
#include "rx_ring.h"
#include "transmit.h"

/*
 * With more ranks than cores, a rank that waits should yield its CPU. But beside a CPU-bound
 * process such as a compiler, each yield can cost milliseconds. So spin for some tens of µs first.
 */
#define SPINS_BEFORE_YIELD 512
#define SPINS_BETWEEN_YIELDS 32

static __thread unsigned int empty_polls __attribute__((tls_model("initial-exec")));

static bool next_cqe(struct soft_cq *cq, struct soft_cqe *cqe)
{
	bool found;

	soft_lock();
	if (!cq->count) {
		soft_transmit_progress();
		for (struct soft_qp *qp = LIST_FIRST(&cq->recv_qps); qp; qp = LIST_NEXT(qp, in_cq))
			soft_receive_progress(qp);
	}
	found = soft_cq_ring_pop(cq, cqe);
	soft_unlock();
	return found;
}

static void yield_if_idle(bool found)
{
	if (found) {
		empty_polls = 0;
	} else if (++empty_polls == SPINS_BEFORE_YIELD) {
		empty_polls -= SPINS_BETWEEN_YIELDS;
		sched_yield();
	}
}

static enum ibv_wc_status verbs_status(enum soft_status status)
{
	static const uint8_t statuses[] = {
		[SOFT_OK] = IBV_WC_SUCCESS,
		[SOFT_INTERNAL_ERROR] = IBV_WC_LOC_QP_OP_ERR,
		[SOFT_UNSUPPORTED_OP] = IBV_WC_LOC_QP_OP_ERR,
		[SOFT_INVALID_AH] = IBV_WC_LOC_QP_OP_ERR,
		[SOFT_INVALID_LKEY] = IBV_WC_LOC_PROT_ERR,
		[SOFT_BAD_LENGTH] = IBV_WC_LOC_LEN_ERR,
		[SOFT_REMOTE_BAD_ADDRESS] = IBV_WC_REM_ACCESS_ERR,
		[SOFT_REMOTE_BAD_QPN] = IBV_WC_REM_INV_RD_REQ_ERR,
		[SOFT_REMOTE_RNR] = IBV_WC_RNR_RETRY_EXC_ERR,
		[SOFT_REMOTE_BAD_LENGTH] = IBV_WC_REM_INV_REQ_ERR,
		[SOFT_REMOTE_UNRESPONSIVE] = IBV_WC_RESP_TIMEOUT_ERR,
		[SOFT_REMOTE_UNREACHABLE] = IBV_WC_RESP_TIMEOUT_ERR,
		[SOFT_REMOTE_FEATURE_MISMATCH] = IBV_WC_REM_INV_REQ_ERR,
	};

	return statuses[status];
}

static unsigned int flags_of(const struct soft_cqe *cqe)
{
	return cqe->pkt_flags & SOFT_PKT_WITH_IMM ? IBV_WC_WITH_IMM : 0;
}

int soft_poll_cq(struct ibv_cq *ibv_cq, int count, struct ibv_wc *wcs)
{
	struct soft_cqe cqe;
	int found = 0;

	while (found < count && next_cqe(soft_cq(ibv_cq), &cqe))
		wcs[found++] = (struct ibv_wc){ .wr_id = cqe.wr_id,
						.status = verbs_status(cqe.status),
						.opcode = cqe.opcode,
						.vendor_err = cqe.status,
						.byte_len = cqe.len,
						.imm_data = cqe.imm_data,
						.qp_num = cqe.qpn,
						.src_qp = cqe.src_qpn,
						.wc_flags = flags_of(&cqe),
						.slid = cqe.src_ahn };
	yield_if_idle(found);
	return found;
}

int soft_req_notify_cq(struct ibv_cq *ibv_cq, int solicited_only)
{
	struct soft_cq *cq = soft_cq(ibv_cq);

	if (solicited_only || !ibv_cq->channel)
		return errno = EOPNOTSUPP;
	soft_lock();
	soft_comp_channel_set_armed(cq, true);
	/* A sender did not wake this process for a packet that came before the arming. */
	for (struct soft_qp *qp = LIST_FIRST(&cq->recv_qps); qp; qp = LIST_NEXT(qp, in_cq))
		soft_receive_progress(qp);
	soft_unlock();
	return 0;
}

static int next_poll(struct ibv_cq_ex *cqx)
{
	struct soft_cq *cq = soft_cq(cqx);

	if (!next_cqe(cq, &cq->current))
		return ENOENT;
	cqx->wr_id = cq->current.wr_id;
	cqx->status = verbs_status(cq->current.status);
	return 0;
}

static void end_poll(struct ibv_cq_ex *cqx)
{
	pthread_mutex_unlock(&soft_cq(cqx)->poll_lock);
}

static int start_poll(struct ibv_cq_ex *cqx, struct ibv_poll_cq_attr *attr)
{
	int error;

	if (attr->comp_mask)
		return EINVAL;
	pthread_mutex_lock(&soft_cq(cqx)->poll_lock);
	error = next_poll(cqx);
	if (error)
		end_poll(cqx);
	yield_if_idle(!error);
	return error;
}

#define READER(type, name, value)                                    \
	static type read_##name(struct ibv_cq_ex *cqx)               \
	{                                                            \
		const struct soft_cqe *cqe = &soft_cq(cqx)->current; \
                                                                     \
		(void)cqe;                                           \
		return value;                                        \
	}

READER(enum ibv_wc_opcode, opcode, cqe->opcode)
READER(uint32_t, vendor_err, cqe->status)
READER(unsigned int, wc_flags, flags_of(cqe))
READER(uint32_t, byte_len, cqe->len)
READER(__be32, imm_data, cqe->imm_data)
READER(uint32_t, qp_num, cqe->qpn)
READER(uint32_t, src_qp, cqe->src_qpn)
READER(uint32_t, slid, cqe->src_ahn)
READER(uint8_t, zero, 0)

/* Like a NIC, gives the GID only if the sender has no address handle. */
static int wc_read_sgid(struct soft_dv_cq *dv, union ibv_gid *gid)
{
	const struct soft_cqe *cqe = &soft_container_of(dv, struct soft_cq, dv)->current;
	struct soft_address source = soft_own_address(0, 0);

	if (cqe->src_ahn != SOFT_UNKNOWN_AHN)
		return -ENOENT;
	source.interface_id = cqe->src_interface_id;
	*gid = soft_gid_of(&source);
	return 0;
}

static bool wc_is_unsolicited(struct soft_dv_cq *dv)
{
	return soft_container_of(dv, struct soft_cq, dv)->current.pkt_flags & SOFT_PKT_UNSOLICITED;
}

/* Like libefa, leaves NULL the functions that were not asked for. */
void soft_poll_set_ops(struct soft_cq *cq, uint64_t wc_flags, uint64_t dv_flags)
{
	struct ibv_cq_ex *cqx = &cq->ibv;

	cqx->start_poll = start_poll;
	cqx->next_poll = next_poll;
	cqx->end_poll = end_poll;
	cqx->read_opcode = read_opcode;
	cqx->read_vendor_err = read_vendor_err;
	cqx->read_wc_flags = read_wc_flags;
	cqx->read_byte_len = wc_flags & IBV_WC_EX_WITH_BYTE_LEN ? read_byte_len : NULL;
	cqx->read_imm_data = wc_flags & IBV_WC_EX_WITH_IMM ? read_imm_data : NULL;
	cqx->read_qp_num = wc_flags & IBV_WC_EX_WITH_QP_NUM ? read_qp_num : NULL;
	cqx->read_src_qp = wc_flags & IBV_WC_EX_WITH_SRC_QP ? read_src_qp : NULL;
	cqx->read_slid = wc_flags & IBV_WC_EX_WITH_SLID ? read_slid : NULL;
	cqx->read_sl = wc_flags & IBV_WC_EX_WITH_SL ? read_zero : NULL;
	cqx->read_dlid_path_bits = wc_flags & IBV_WC_EX_WITH_DLID_PATH_BITS ? read_zero : NULL;
	cq->dv.wc_read_sgid = dv_flags & SOFT_WC_SGID ? wc_read_sgid : NULL;
	cq->dv.wc_is_unsolicited = dv_flags & SOFT_WC_UNSOLICITED ? wc_is_unsolicited : NULL;
}
