/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The send queue's two interfaces: ibv_post_send(), and batches of ibv_wr_*() calls. */

#include "objects.h"

#include <sched.h>

static void start_batch(struct ibv_qp_ex *qpx)
{
	struct soft_qp *qp = soft_qp(qpx);

	while (atomic_exchange_explicit(&qp->building, true, memory_order_acquire))
		sched_yield();
	qp->batch_size = 0;
	qp->batch_error = 0;
}

static void end_batch(struct ibv_qp_ex *qpx)
{
	atomic_store_explicit(&soft_qp(qpx)->building, false, memory_order_release);
}

/* Returns NULL once the batch has failed. */
static struct soft_request *check(struct soft_qp *qp, bool valid, int error)
{
	if (!qp->batch_error && !valid)
		qp->batch_error = error;
	return qp->batch_error ? NULL : &qp->batch[qp->batch_size - 1];
}

static void add(struct soft_qp *qp, unsigned int flags, const struct soft_request *request)
{
	if (qp->batch_size < qp->cap.max_send_wr)
		qp->batch[qp->batch_size++] = *request;
	else
		check(qp, false, ENOMEM);
	/* The NIC completes every request. */
	check(qp,
	      (qp->signal_all || flags & IBV_SEND_SIGNALED) &&
		      !(flags & ~(IBV_SEND_SIGNALED | IBV_SEND_INLINE)),
	      EINVAL);
}

#define ADD(qpx, ...) \
	add(soft_qp(qpx), (qpx)->wr_flags, &(struct soft_request){ (qpx)->wr_id, __VA_ARGS__ })

static void wr_send(struct ibv_qp_ex *qpx)
{
	ADD(qpx, .verb = SOFT_SEND);
}

static void wr_send_imm(struct ibv_qp_ex *qpx, __be32 data)
{
	ADD(qpx, .verb = SOFT_SEND, .has_immediate = true, .immediate = data);
}

static void wr_rdma_read(struct ibv_qp_ex *qpx, uint32_t rkey, uint64_t addr)
{
	ADD(qpx, .verb = SOFT_READ, .rkey = rkey, .remote_addr = addr);
}

static void wr_rdma_write(struct ibv_qp_ex *qpx, uint32_t rkey, uint64_t addr)
{
	ADD(qpx, .verb = SOFT_WRITE, .rkey = rkey, .remote_addr = addr);
}

static void wr_rdma_write_imm(struct ibv_qp_ex *qpx, uint32_t rkey, uint64_t addr, __be32 data)
{
	ADD(qpx, .verb = SOFT_WRITE, .rkey = rkey, .remote_addr = addr, .has_immediate = true,
	    .immediate = data);
}

static struct soft_request *newest(struct ibv_qp_ex *qpx)
{
	return check(soft_qp(qpx), soft_qp(qpx)->batch_size, EINVAL);
}

static void wr_set_ud_addr(struct ibv_qp_ex *qpx, struct ibv_ah *ah, uint32_t qpn, uint32_t qkey)
{
	struct soft_request *request = newest(qpx);

	if (!request || !ah)
		return;
	request->to = soft_container(ah, struct soft_ah, ibv)->address;
	request->to.qpn = qpn;
	request->qkey = qkey;
	request->addressed = true;
}

static void wr_set_sge_list(struct ibv_qp_ex *qpx, size_t count, const struct ibv_sge *list)
{
	struct soft_request *request = newest(qpx);
	struct soft_qp *qp = soft_qp(qpx);
	uint64_t len = 0;

	if (!request ||
	    !check(qp, count <= (request->verb == SOFT_SEND ? qp->cap.max_send_sge : 1), EINVAL))
		return;
	for (size_t i = 0; i < count; i++) {
		request->sges[i] = list[i];
		len += list[i].length;
	}
	request->sge_count = count;
	request->len = len < UINT32_MAX ? len : UINT32_MAX;
}

static void wr_set_sge(struct ibv_qp_ex *qpx, uint32_t lkey, uint64_t addr, uint32_t len)
{
	wr_set_sge_list(qpx, 1, &(struct ibv_sge){ addr, len, lkey });
}

static void wr_set_inline_data(struct ibv_qp_ex *qpx, void *addr, size_t len)
{
	struct soft_request *request = newest(qpx);
	struct soft_qp *qp = soft_qp(qpx);

	if (!request ||
	    !check(qp, request->verb == SOFT_SEND && len <= qp->cap.max_inline_data - request->len,
		   EINVAL))
		return;
	if (len)
		memcpy(request->inline_data + request->len, addr, len);
	request->len += len;
	request->is_inline = true;
}

static void wr_set_inline_data_list(struct ibv_qp_ex *qpx, size_t count,
				    const struct ibv_data_buf *list)
{
	for (size_t i = 0; i < count; i++)
		wr_set_inline_data(qpx, list[i].addr, list[i].length);
}

/* Under the lock. An error rolls the whole batch back. */
static int submit(struct soft_qp *qp)
{
	check(qp, !soft_qp_inherited(qp), EIO);
	check(qp, qp->ibv.qp_base.state == IBV_QPS_RTS, EINVAL);
	check(qp, qp->sends + qp->batch_size <= qp->cap.max_send_wr, ENOMEM);
	for (uint32_t i = 0; i < qp->batch_size; i++)
		check(qp, qp->batch[i].addressed, EINVAL);
	for (uint32_t i = 0; !qp->batch_error && i < qp->batch_size; i++)
		soft_transmit(qp, &qp->batch[i]);
	return qp->batch_error;
}

static int wr_complete(struct ibv_qp_ex *qpx)
{
	int error;

	soft_lock();
	error = submit(soft_qp(qpx));
	soft_unlock();
	end_batch(qpx);
	return error;
}

static int post_one(struct ibv_qp_ex *qpx, const struct ibv_send_wr *wr)
{
	start_batch(qpx);
	add(soft_qp(qpx), wr->send_flags,
	    &(struct soft_request){ .wr_id = wr->wr_id,
				    .verb = SOFT_SEND,
				    .has_immediate = wr->opcode == IBV_WR_SEND_WITH_IMM,
				    .immediate = wr->imm_data });
	check(soft_qp(qpx), wr->opcode == IBV_WR_SEND || wr->opcode == IBV_WR_SEND_WITH_IMM,
	      EINVAL);
	wr_set_ud_addr(qpx, wr->wr.ud.ah, wr->wr.ud.remote_qpn, wr->wr.ud.remote_qkey);
	if (!(wr->send_flags & IBV_SEND_INLINE))
		wr_set_sge_list(qpx, wr->num_sge, wr->sg_list);
	else
		for (int i = 0; i < wr->num_sge; i++)
			wr_set_inline_data(qpx, (void *)wr->sg_list[i].addr, wr->sg_list[i].length);
	return wr_complete(qpx);
}

int soft_post_send(struct ibv_qp *ibv_qp, struct ibv_send_wr *wr, struct ibv_send_wr **bad)
{
	int error = 0;

	while (wr && !(error = post_one(&soft_qp(ibv_qp)->ibv, wr)))
		wr = wr->next;
	if (error)
		*bad = wr;
	return error;
}

/* A NIC is free to ignore them. */
static void set_hints(struct soft_dv_qp *qp, uint32_t hints)
{
	(void)qp, (void)hints;
}

/* Like libefa, leaves NULL the calls that were not asked for. */
void soft_post_install(struct soft_qp *qp, uint64_t send_ops, uint64_t dv_flags)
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
	qp->dv.set_hints = dv_flags & SOFT_WR_HINTS ? set_hints : NULL;
}
