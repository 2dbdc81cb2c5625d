/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The send queue's two interfaces: ibv_post_send(), and batches of ibv_wr_*() calls. */

#include "post.h"

#include <sched.h>

#include "efadv.h"
#include "process.h"
#include "transmit.h"

static void start_batch(struct ibv_qp_ex *qpx)
{
	struct soft_qp *qp = soft_qp(qpx);

	while (atomic_exchange_explicit(&qp->batch_locked, true, memory_order_acquire))
		sched_yield();
	qp->batch_size = 0;
	qp->batch_error = 0;
}

static void end_batch(struct ibv_qp_ex *qpx)
{
	atomic_store_explicit(&soft_qp(qpx)->batch_locked, false, memory_order_release);
}

/* Fails the batch with `error` unless `valid`. Returns its newest WR, or NULL if it has failed. */
static struct soft_send_wr *check(struct soft_qp *qp, bool valid, int error)
{
	if (!qp->batch_error && !valid)
		qp->batch_error = error;
	return qp->batch_error ? NULL : &qp->batch[qp->batch_size - 1];
}

static void add_wr(struct soft_qp *qp, unsigned int flags, const struct soft_send_wr *wr)
{
	if (qp->batch_size < qp->cap.max_send_wr)
		qp->batch[qp->batch_size++] = *wr;
	else
		check(qp, false, ENOMEM);
	/* EFA requires every WR to be signaled. */
	check(qp,
	      (qp->signal_all || flags & IBV_SEND_SIGNALED) &&
		      !(flags & ~(IBV_SEND_SIGNALED | IBV_SEND_INLINE)),
	      EINVAL);
}

#define ADD_WR(qpx, ...) \
	add_wr(soft_qp(qpx), (qpx)->wr_flags, &(struct soft_send_wr){ (qpx)->wr_id, __VA_ARGS__ })

static void wr_send(struct ibv_qp_ex *qpx)
{
	ADD_WR(qpx, .opcode = SOFT_SEND);
}

static void wr_send_imm(struct ibv_qp_ex *qpx, __be32 data)
{
	ADD_WR(qpx, .opcode = SOFT_SEND, .has_imm = true, .imm_data = data);
}

static void wr_rdma_read(struct ibv_qp_ex *qpx, uint32_t rkey, uint64_t addr)
{
	ADD_WR(qpx, .opcode = SOFT_READ, .rkey = rkey, .remote_addr = addr);
}

static void wr_rdma_write(struct ibv_qp_ex *qpx, uint32_t rkey, uint64_t addr)
{
	ADD_WR(qpx, .opcode = SOFT_WRITE, .rkey = rkey, .remote_addr = addr);
}

static void wr_rdma_write_imm(struct ibv_qp_ex *qpx, uint32_t rkey, uint64_t addr, __be32 data)
{
	ADD_WR(qpx, .opcode = SOFT_WRITE, .rkey = rkey, .remote_addr = addr, .has_imm = true,
	       .imm_data = data);
}

static struct soft_send_wr *current_wr(struct ibv_qp_ex *qpx)
{
	return check(soft_qp(qpx), soft_qp(qpx)->batch_size, EINVAL);
}

static void wr_set_ud_addr(struct ibv_qp_ex *qpx, struct ibv_ah *ah, uint32_t qpn, uint32_t qkey)
{
	struct soft_send_wr *wr = current_wr(qpx);

	if (!wr || !ah)
		return;
	wr->dest = soft_container_of(ah, struct soft_ah, ibv)->address;
	wr->dest.qpn = qpn;
	wr->qkey = qkey;
	wr->has_dest = true;
}

static void wr_set_sge_list(struct ibv_qp_ex *qpx, size_t count, const struct ibv_sge *list)
{
	struct soft_send_wr *wr = current_wr(qpx);
	struct soft_qp *qp = soft_qp(qpx);
	uint64_t len = 0;

	if (!wr ||
	    !check(qp, count <= (wr->opcode == SOFT_SEND ? qp->cap.max_send_sge : 1), EINVAL))
		return;
	for (size_t i = 0; i < count; i++) {
		wr->sges[i] = list[i];
		len += list[i].length;
	}
	wr->num_sge = count;
	wr->len = len < UINT32_MAX ? len : UINT32_MAX;
}

static void wr_set_sge(struct ibv_qp_ex *qpx, uint32_t lkey, uint64_t addr, uint32_t len)
{
	wr_set_sge_list(qpx, 1, &(struct ibv_sge){ addr, len, lkey });
}

static void wr_set_inline_data(struct ibv_qp_ex *qpx, void *addr, size_t len)
{
	struct soft_send_wr *wr = current_wr(qpx);
	struct soft_qp *qp = soft_qp(qpx);

	if (!wr ||
	    !check(qp, wr->opcode == SOFT_SEND && len <= qp->cap.max_inline_data - wr->len, EINVAL))
		return;
	if (len)
		memcpy(wr->inline_data + wr->len, addr, len);
	wr->len += len;
	wr->is_inline = true;
}

static void wr_set_inline_data_list(struct ibv_qp_ex *qpx, size_t count,
				    const struct ibv_data_buf *list)
{
	for (size_t i = 0; i < count; i++)
		wr_set_inline_data(qpx, list[i].addr, list[i].length);
}

/* Under the lock. An error rolls the whole batch back. */
static int submit_batch(struct soft_qp *qp)
{
	check(qp, !soft_qp_inherited(qp), EIO);
	check(qp, qp->ibv.qp_base.state == IBV_QPS_RTS, EINVAL);
	check(qp, qp->sq_used + qp->batch_size <= qp->cap.max_send_wr, ENOMEM);
	for (uint32_t i = 0; i < qp->batch_size; i++)
		check(qp, qp->batch[i].has_dest, EINVAL);
	for (uint32_t i = 0; !qp->batch_error && i < qp->batch_size; i++)
		soft_transmit(qp, &qp->batch[i]);
	return qp->batch_error;
}

static int wr_complete(struct ibv_qp_ex *qpx)
{
	int error;

	soft_lock();
	error = submit_batch(soft_qp(qpx));
	soft_unlock();
	end_batch(qpx);
	return error;
}

static int post_one(struct ibv_qp_ex *qpx, const struct ibv_send_wr *ibv_wr)
{
	start_batch(qpx);
	add_wr(soft_qp(qpx), ibv_wr->send_flags,
	       &(struct soft_send_wr){ .wr_id = ibv_wr->wr_id,
				       .opcode = SOFT_SEND,
				       .has_imm = ibv_wr->opcode == IBV_WR_SEND_WITH_IMM,
				       .imm_data = ibv_wr->imm_data });
	check(soft_qp(qpx), ibv_wr->opcode == IBV_WR_SEND || ibv_wr->opcode == IBV_WR_SEND_WITH_IMM,
	      EINVAL);
	wr_set_ud_addr(qpx, ibv_wr->wr.ud.ah, ibv_wr->wr.ud.remote_qpn, ibv_wr->wr.ud.remote_qkey);
	if (!(ibv_wr->send_flags & IBV_SEND_INLINE))
		wr_set_sge_list(qpx, ibv_wr->num_sge, ibv_wr->sg_list);
	else
		for (int i = 0; i < ibv_wr->num_sge; i++)
			wr_set_inline_data(qpx, (void *)ibv_wr->sg_list[i].addr,
					   ibv_wr->sg_list[i].length);
	return wr_complete(qpx);
}

int soft_post_send(struct ibv_qp *ibv_qp, struct ibv_send_wr *ibv_wr, struct ibv_send_wr **bad)
{
	int error = 0;

	while (ibv_wr && !(error = post_one(&soft_qp(ibv_qp)->ibv, ibv_wr)))
		ibv_wr = ibv_wr->next;
	if (error)
		*bad = ibv_wr;
	return error;
}

/* Processing hints are optional for a NIC, so they are ignored. */
static void wr_set_hints(struct soft_dv_qp *qp, uint32_t hints)
{
	(void)qp, (void)hints;
}

/* Like libefa, leaves NULL the calls that were not asked for. */
void soft_post_set_ops(struct soft_qp *qp, uint64_t send_ops, uint64_t dv_flags)
{
	struct ibv_qp_ex *qpx = &qp->ibv;

	qpx->wr_start = start_batch;
	qpx->wr_complete = wr_complete;
	qpx->wr_abort = end_batch;
	qpx->wr_set_ud_addr = wr_set_ud_addr;
	qpx->wr_set_sge = wr_set_sge;
	qpx->wr_set_sge_list = wr_set_sge_list;
	qpx->wr_set_inline_data = wr_set_inline_data;
	qpx->wr_set_inline_data_list = wr_set_inline_data_list;
	qpx->wr_send = send_ops & IBV_QP_EX_WITH_SEND ? wr_send : NULL;
	qpx->wr_send_imm = send_ops & IBV_QP_EX_WITH_SEND_WITH_IMM ? wr_send_imm : NULL;
	qpx->wr_rdma_read = send_ops & IBV_QP_EX_WITH_RDMA_READ ? wr_rdma_read : NULL;
	qpx->wr_rdma_write = send_ops & IBV_QP_EX_WITH_RDMA_WRITE ? wr_rdma_write : NULL;
	qpx->wr_rdma_write_imm =
		send_ops & IBV_QP_EX_WITH_RDMA_WRITE_WITH_IMM ? wr_rdma_write_imm : NULL;
	qp->dv.wr_set_hints = dv_flags & SOFT_WR_HINTS ? wr_set_hints : NULL;
}
