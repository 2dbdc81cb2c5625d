/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Wrappers of start_poll and next_poll. They read each completion before they return, since the
 * provider may then reuse the packet's buffer.
 */

#include "verbs/cq.h"

#include "core/map.h"
#include "core/poll_gap.h"
#include "core/setup_lock.h"
#include "verbs/object_map.h"
#include "verbs/pkt_event.h"
#include "verbs/rdm_header.h"
#include "verbs/real.h"
#include "verbs/types.h"
#include "verbs/wr_ring.h"

/* The real functions of a wrapped CQ. */
struct efa_tp_verbs_cq {
	int (*start_poll)(struct ibv_cq_ex *, struct ibv_poll_cq_attr *);
	int (*next_poll)(struct ibv_cq_ex *);
};

static void describe_tx(struct efa_tp_packet *pkt, const struct efa_tp_send_info *send_info)
{
	pkt->wr = send_info->wr;
	pkt->msg_id = send_info->msg_id;
	pkt->send_id = send_info->send_id;
	pkt->recv_id = send_info->recv_id;
	pkt->ah = send_info->ah;
	pkt->peer_qpn = send_info->peer_qpn;
	pkt->kind = send_info->kind;
	pkt->type = send_info->type;
}

/* Gets the sender's GID from the completion. The NIC gives it only for a sender without an AH. */
static bool read_sgid(struct ibv_cq_ex *cqx, struct efa_tp_packet *pkt)
{
	struct efadv_cq *efa_cq;
	union ibv_gid gid;

	if (pkt->ah != EFA_TP_UNKNOWN_AHN || !efa_tp_real_verb(cq_from_ibv_cq_ex))
		return false;
	efa_cq = efa_tp_real_verb(cq_from_ibv_cq_ex)(cqx);
	if (!efa_cq || !efa_cq->wc_read_sgid || efa_cq->wc_read_sgid(efa_cq, &gid))
		return false;
	memcpy(pkt->gid, gid.raw, sizeof(pkt->gid));
	pkt->qkey = EFA_TP_NONE32;
	return true;
}

/* `header` is NULL unless the packet landed in one of the provider's own buffers. */
static void describe_rx(struct ibv_cq_ex *cqx, struct efa_tp_pkt_event *event,
			const uint8_t *header)
{
	struct efa_tp_packet *pkt = &event->pkt;

	if (cqx->read_byte_len)
		pkt->len = cqx->read_byte_len(cqx);
	if (cqx->read_slid)
		pkt->ah = cqx->read_slid(cqx);
	if (cqx->read_src_qp)
		pkt->peer_qpn = cqx->read_src_qp(cqx);

	if (event->opcode == IBV_WC_RECV_RDMA_WITH_IMM) {
		if (cqx->read_imm_data)
			pkt->data = cqx->read_imm_data(cqx);
	} else if (header) {
		efa_tp_rdm_header_parse(pkt, header, pkt->len);
		event->has_source = efa_tp_rdm_header_source(pkt, header, pkt->len);
	}
	if (!event->has_source)
		event->has_source = read_sgid(cqx, pkt);
}

/* `send_info` is NULL and `buffer` is 0 unless the WR was found in the QP's rings. */
static EFA_TP_NOINLINE void emit_wc(struct ibv_cq_ex *cqx, const struct efa_tp_qp *qp,
				    enum ibv_wc_opcode opcode,
				    const struct efa_tp_send_info *send_info, uint64_t buffer)
{
	struct efa_tp_pkt_event event;

	efa_tp_emit_deferred_gap();
	efa_tp_pkt_event_init(&event, qp, EFA_TP_PKT_COMPLETED, cqx->wr_id);
	event.opcode = opcode;
	event.pkt.status = cqx->status;
	if (cqx->status)
		event.pkt.vendor = cqx->read_vendor_err(cqx);
	if (send_info)
		describe_tx(&event.pkt, send_info);
	if (opcode & IBV_WC_RECV) {
		event.pkt.kind = EFA_TP_RECV;
		if (!cqx->status)
			describe_rx(cqx, &event, (const uint8_t *)buffer);
		efa_tp_pkt_event_strip_grh(&event, qp);
	}
	efa_tp_pkt_event_emit(&event);
}

static EFA_TP_NOINLINE void handle_wc(struct ibv_cq_ex *cqx)
{
	struct efa_tp_qp *qp = efa_tp_map_get(&efa_tp_qpn_map,
					      efa_tp_qpn_key(cqx->context, cqx->read_qp_num(cqx)));
	enum ibv_wc_opcode opcode = cqx->read_opcode(cqx);
	struct efa_tp_send_info send_info;
	uint64_t buffer = 0;
	bool known = false;

	if (!qp)
		return;
	/* An unsolicited write consumes no receive WR, and has wr_id 0. */
	if (!(opcode & IBV_WC_RECV))
		known = efa_tp_ring_remove(qp->send_ring, cqx->wr_id, &send_info,
					   sizeof(send_info));
	else if (cqx->wr_id)
		efa_tp_ring_remove(qp->recv_ring, cqx->wr_id, &buffer, sizeof(buffer));
	if (efa_tp_wc_events_enabled(opcode & IBV_WC_RECV))
		emit_wc(cqx, qp, opcode, known ? &send_info : NULL, buffer);
}

static EFA_TP_NOINLINE const struct efa_tp_verbs_cq *find_cq_locked(const struct ibv_cq_ex *cqx)
{
	const struct efa_tp_verbs_cq *cq;

	efa_tp_setup_lock();
	cq = efa_tp_object_find(cqx);
	efa_tp_setup_unlock();
	return cq;
}

/*
 * The provider loads start_poll with a plain load. On Arm, a thread that polls while another wraps
 * the CQ can therefore reach the wrapper before it sees the map's entry. It then retries under the
 * setup lock.
 */
EFA_TP_INLINE const struct efa_tp_verbs_cq *find_cq(const struct ibv_cq_ex *cqx)
{
	const struct efa_tp_verbs_cq *cq = efa_tp_object_find(cqx);

	return efa_tp_unlikely(!cq) ? find_cq_locked(cqx) : cq;
}

/* After a failed poll, even wr_id is invalid. */
static int start_poll(struct ibv_cq_ex *cqx, struct ibv_poll_cq_attr *attr)
{
	int err = find_cq(cqx)->start_poll(cqx, attr);

	if (!err)
		handle_wc(cqx);
	return err;
}

static int next_poll(struct ibv_cq_ex *cqx)
{
	int err = find_cq(cqx)->next_poll(cqx);

	if (!err)
		handle_wc(cqx);
	return err;
}

/* The EFA provider creates only extended CQs, so the cast is safe. One CQ serves many QPs. */
bool efa_tp_verbs_cq_wrap(struct ibv_cq *ibv_cq)
{
	struct ibv_cq_ex *cqx = (struct ibv_cq_ex *)ibv_cq;
	struct efa_tp_verbs_cq *cq;

	if (!cqx->read_qp_num)
		return false;
	efa_tp_setup_lock();
	cq = efa_tp_object_find(cqx);
	if (cq)
		goto unlock;
	cq = malloc(sizeof(*cq));
	if (!cq)
		goto unlock;
	*cq = (struct efa_tp_verbs_cq){ cqx->start_poll, cqx->next_poll };
	if (!efa_tp_map_put(&efa_tp_object_map, (uintptr_t)cqx, cq)) {
		free(cq);
		cq = NULL;
		goto unlock;
	}
	/* Another thread may be polling the CQ already. */
	__atomic_store_n(&cqx->start_poll, start_poll, __ATOMIC_RELEASE);
	__atomic_store_n(&cqx->next_poll, next_poll, __ATOMIC_RELEASE);
unlock:
	efa_tp_setup_unlock();
	return cq;
}

int efa_tp_destroy_cq(struct ibv_cq *ibv_cq)
{
	struct ibv_cq_ex *cqx = (struct ibv_cq_ex *)ibv_cq;
	struct efa_tp_verbs_cq *cq;

	efa_tp_setup_lock();
	cq = efa_tp_map_remove(&efa_tp_object_map, (uintptr_t)cqx);
	efa_tp_setup_unlock();
	if (cq) {
		/*
		 * Restore the real functions, since the CQ remains in use if destroying it fails.
		 */
		cqx->start_poll = cq->start_poll;
		cqx->next_poll = cq->next_poll;
		free(cq);
	}
	return efa_tp_real_verb(destroy_cq)(ibv_cq);
}
