/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Device completions. Each is read before the poll returns, while its buffer is untouched. */

#include "core/gap.h"
#include "verbs/header.h"
#include "verbs/objects.h"

/* What a completion has for slid when the NIC has no address handle for the sender. */
#define UNKNOWN_SENDER 0xffff

struct cq {
	int (*start_poll)(struct ibv_cq_ex *, struct ibv_poll_cq_attr *);
	int (*next_poll)(struct ibv_cq_ex *);
};

static void describe_sent(struct efa_tp_packet *packet, const struct efa_tp_sent *sent)
{
	packet->wr = sent->wr;
	packet->msg_id = sent->msg_id;
	packet->send_id = sent->send_id;
	packet->recv_id = sent->recv_id;
	packet->ah = sent->ah;
	packet->peer_qpn = sent->peer_qpn;
	packet->kind = sent->kind;
	packet->type = sent->type;
}

static bool ask_card_for_source(struct ibv_cq_ex *cqx, struct efa_tp_packet *packet)
{
	struct efadv_cq *efa_cq;
	union ibv_gid gid;

	if (packet->ah != UNKNOWN_SENDER || !efa_tp_verb(cq_from_ibv_cq_ex))
		return false;
	efa_cq = efa_tp_verb(cq_from_ibv_cq_ex)(cqx);
	if (!efa_cq || !efa_cq->wc_read_sgid || efa_cq->wc_read_sgid(efa_cq, &gid))
		return false;
	memcpy(packet->gid, gid.raw, sizeof(packet->gid));
	packet->qkey = EFA_TP_NONE32;
	return true;
}

/* `header` is NULL unless the packet landed in one of the provider's own buffers. */
static void describe_received(struct ibv_cq_ex *cqx, struct efa_tp_work *work,
			      const uint8_t *header)
{
	struct efa_tp_packet *packet = &work->packet;

	if (cqx->read_byte_len)
		packet->len = cqx->read_byte_len(cqx);
	if (cqx->read_slid)
		packet->ah = cqx->read_slid(cqx);
	if (cqx->read_src_qp)
		packet->peer_qpn = cqx->read_src_qp(cqx);

	if (work->opcode == IBV_WC_RECV_RDMA_WITH_IMM) {
		if (cqx->read_imm_data)
			packet->data = cqx->read_imm_data(cqx);
	} else if (header) {
		efa_tp_header_parse(packet, header, packet->len);
		work->has_source = efa_tp_header_source(packet, header, packet->len);
	}
	if (!work->has_source)
		work->has_source = ask_card_for_source(cqx, packet);
}

/* `sent` is NULL and `buffer` 0 where the post is not known. */
static EFA_TP_OUTLINE void report(struct ibv_cq_ex *cqx, const struct efa_tp_qp *qp,
				  enum ibv_wc_opcode opcode, const struct efa_tp_sent *sent,
				  uint64_t buffer)
{
	struct efa_tp_work work;

	efa_tp_gap_release();
	efa_tp_work_init(&work, qp, EFA_TP_COMPLETED, cqx->wr_id);
	work.opcode = opcode;
	work.packet.status = cqx->status;
	if (cqx->status)
		work.packet.vendor = cqx->read_vendor_err(cqx);
	if (sent)
		describe_sent(&work.packet, sent);
	if (opcode & IBV_WC_RECV) {
		work.packet.kind = EFA_TP_RECV;
		if (!cqx->status)
			describe_received(cqx, &work, (const uint8_t *)buffer);
		/* The NIC counts the room for a routing header, which nobody sent. */
		if (qp->datagram && work.packet.len >= sizeof(struct ibv_grh))
			work.packet.len -= sizeof(struct ibv_grh);
	}
	efa_tp_work_emit(&work);
}

static EFA_TP_OUTLINE void completed(struct ibv_cq_ex *cqx)
{
	struct efa_tp_qp *qp = efa_tp_map_get(&efa_tp_qp_numbers,
					      efa_tp_qp_key(cqx->context, cqx->read_qp_num(cqx)));
	enum ibv_wc_opcode opcode = cqx->read_opcode(cqx);
	struct efa_tp_sent sent;
	uint64_t buffer = 0;
	bool known = false;

	if (!qp)
		return;
	/* An unsolicited write took no buffer, and has wr_id 0. */
	if (!(opcode & IBV_WC_RECV))
		known = efa_tp_ring_take(qp->sent, cqx->wr_id, &sent, sizeof(sent));
	else if (cqx->wr_id)
		efa_tp_ring_take(qp->buffers, cqx->wr_id, &buffer, sizeof(buffer));
	if (efa_tp_completions_wanted(opcode & IBV_WC_RECV))
		report(cqx, qp, opcode, known ? &sent : NULL, buffer);
}

static EFA_TP_OUTLINE const struct cq *await_record(const struct ibv_cq_ex *cqx)
{
	const struct cq *cq;

	efa_tp_lock();
	cq = efa_tp_object(cqx);
	efa_tp_unlock();
	return cq;
}

/*
 * The provider reads our function's address with a plain load. On Arm, a thread that polls
 * while another wraps the queue can therefore get here before it sees the record.
 */
EFA_TP_INLINE const struct cq *record_of(const struct ibv_cq_ex *cqx)
{
	const struct cq *cq = efa_tp_object(cqx);

	return efa_tp_unlikely(!cq) ? await_record(cqx) : cq;
}

/* After a poll that failed, even wr_id is garbage. */
static int start_poll(struct ibv_cq_ex *cqx, struct ibv_poll_cq_attr *attr)
{
	int err = record_of(cqx)->start_poll(cqx, attr);

	if (!err)
		completed(cqx);
	return err;
}

static int next_poll(struct ibv_cq_ex *cqx)
{
	int err = record_of(cqx)->next_poll(cqx);

	if (!err)
		completed(cqx);
	return err;
}

/* The EFA provider creates only extended completion queues. One serves many queue pairs. */
bool efa_tp_poll_wrap(struct ibv_cq *ibv_cq)
{
	struct ibv_cq_ex *cqx = (struct ibv_cq_ex *)ibv_cq;
	struct cq *cq;

	if (!cqx->read_qp_num)
		return false;
	efa_tp_lock();
	cq = efa_tp_object(cqx);
	if (cq)
		goto unlock;
	cq = malloc(sizeof(*cq));
	if (!cq)
		goto unlock;
	*cq = (struct cq){ cqx->start_poll, cqx->next_poll };
	if (!efa_tp_map_put(&efa_tp_objects, (uintptr_t)cqx, cq)) {
		free(cq);
		cq = NULL;
		goto unlock;
	}
	/* Another thread may be polling the queue already. */
	__atomic_store_n(&cqx->start_poll, start_poll, __ATOMIC_RELEASE);
	__atomic_store_n(&cqx->next_poll, next_poll, __ATOMIC_RELEASE);
unlock:
	efa_tp_unlock();
	return cq;
}

int efa_tp_destroy_cq(struct ibv_cq *ibv_cq)
{
	struct ibv_cq_ex *cqx = (struct ibv_cq_ex *)ibv_cq;
	struct cq *cq;

	efa_tp_lock();
	cq = efa_tp_map_take(&efa_tp_objects, (uintptr_t)cqx);
	efa_tp_unlock();
	if (cq) {
		/* If destroying fails, the queue lives on. */
		cqx->start_poll = cq->start_poll;
		cqx->next_poll = cq->next_poll;
		free(cq);
	}
	return efa_tp_verb(destroy_cq)(ibv_cq);
}
