/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The verbs for QPs. A QP gets its number by publishing its RX ring under that name. */

#include "qp.h"

#include <unistd.h>

#include "address.h"
#include "cq_ring.h"
#include "direct.h"
#include "efadv.h"
#include "files.h"
#include "post.h"
#include "process.h"
#include "progress.h"
#include "rx_ring.h"
#include "settings.h"
#include "transmit.h"

/* The file name of an RX ring whose QP has no number yet. */
#define TEMP_NAME "draft"

static uint64_t supported_send_ops(enum ibv_qp_type type)
{
	uint64_t ops = IBV_QP_EX_WITH_SEND | IBV_QP_EX_WITH_SEND_WITH_IMM;

	if (type == IBV_QPT_DRIVER && soft_settings.rdma_read)
		ops |= IBV_QP_EX_WITH_RDMA_READ;
	if (type == IBV_QPT_DRIVER && soft_settings.rdma_write)
		ops |= IBV_QP_EX_WITH_RDMA_WRITE | IBV_QP_EX_WITH_RDMA_WRITE_WITH_IMM;
	return ops;
}

static int validate(const struct ibv_qp_init_attr_ex *attr, const struct soft_dv_qp_init_attr *dv)
{
	const struct ibv_qp_cap *cap = &attr->cap;

	if (attr->comp_mask & ~(IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_SEND_OPS_FLAGS) ||
	    (attr->comp_mask & IBV_QP_INIT_ATTR_SEND_OPS_FLAGS &&
	     attr->send_ops_flags & ~supported_send_ops(attr->qp_type)) ||
	    dv->driver_qp_type || dv->sl || dv->wr_flags & ~SOFT_WR_HINTS ||
	    dv->flags & ~(soft_settings.rdma_write ? SOFT_QP_UNSOLICITED : 0))
		return EOPNOTSUPP;
	if (!(attr->comp_mask & IBV_QP_INIT_ATTR_PD) || !attr->send_cq || !attr->recv_cq ||
	    attr->srq || cap->max_send_wr > SOFT_MAX_SQ_WR || cap->max_recv_wr > SOFT_MAX_RQ_WR ||
	    cap->max_send_sge > SOFT_MAX_SQ_SGE || cap->max_recv_sge > SOFT_MAX_RQ_SGE ||
	    cap->max_inline_data > SOFT_MAX_INLINE)
		return EINVAL;
	return 0;
}

/*
 * Like a NIC, allocates the lowest free number, and so reuses numbers. All processes of a node
 * share the numbers.
 */
static int alloc_qpn(struct soft_qp *qp)
{
	int error = EEXIST;

	for (uint32_t qpn = 0; error == EEXIST && qpn < qp->nic->faults->max_qp; qpn++) {
		struct soft_address address = soft_own_address(qp->nic->index, qpn);

		error = soft_qp_file_publish(soft.id, TEMP_NAME, &address);
		qp->ibv.qp_base.qp_num = qpn;
	}
	return error == EEXIST ? ENOMEM : error;
}

/* Under the lock. */
static int create_rx_ring(struct soft_qp *qp, bool unsolicited)
{
	int error;

	qp->rx_ring = soft_rx_ring_create(TEMP_NAME);
	if (qp->rx_ring) {
		qp->rx_ring->pd = qp->ibv.qp_base.pd->handle;
		qp->rx_ring->datagram = qp->datagram;
		qp->rx_ring->unsolicited = unsolicited;
		error = alloc_qpn(qp);
	} else {
		error = errno;
	}
	unlink(soft_path_in(soft.id, TEMP_NAME).text);
	return error;
}

/* Under the lock. */
static int activate_qp(struct soft_qp *qp, bool unsolicited)
{
	struct soft_cq *send_cq = soft_cq(qp->ibv.qp_base.send_cq);
	struct soft_cq *recv_cq = soft_cq(qp->ibv.qp_base.recv_cq);
	int error = soft_process_init();

	if (error)
		return error;
	qp->process_id = soft.id;
	error = soft_progress_add_qp(qp);
	if (error)
		return error;
	error = ENOMEM;
	if (!soft_cq_ring_reserve(send_cq, qp->cap.max_send_wr))
		goto remove_from_progress;
	if (!soft_cq_ring_reserve(recv_cq, qp->cap.max_recv_wr))
		goto release_sends;
	error = create_rx_ring(qp, unsolicited);
	if (error)
		goto release_receives;
	qp->rx_ring->armed = recv_cq->armed;
	LIST_INSERT_HEAD(&recv_cq->recv_qps, qp, in_cq);
	soft_pd(qp->ibv.qp_base.pd)->refcnt++;
	return 0;

release_receives:
	soft_cq_ring_release(recv_cq, qp, qp->cap.max_recv_wr);
release_sends:
	soft_cq_ring_release(send_cq, qp, qp->cap.max_send_wr);
remove_from_progress:
	soft_progress_remove_qp(qp);
	return error;
}

static void free_qp(struct soft_qp *qp)
{
	if (qp->rx_ring)
		soft_rx_ring_unmap(qp->rx_ring);
	soft_direct_ring_unmap(&qp->direct.sq);
	soft_direct_ring_unmap(&qp->direct.rq);
	free(qp->batch);
	free(qp->recv_wrs);
	free(qp);
}

static struct ibv_qp *create_qp(struct ibv_qp_init_attr_ex *attr,
				const struct soft_dv_qp_init_attr *dv)
{
	int error = validate(attr, dv);
	struct soft_qp *qp = error ? NULL : calloc(1, sizeof(*qp));

	if (!qp)
		return soft_fail(error ?: ENOMEM);
	attr->cap.max_send_wr = attr->cap.max_send_wr ?: 1;
	attr->cap.max_recv_wr = attr->cap.max_recv_wr ?: 1;
	qp->ibv.qp_base = (struct ibv_qp){ .context = attr->pd->context,
					   .qp_context = attr->qp_context,
					   .pd = attr->pd,
					   .send_cq = attr->send_cq,
					   .recv_cq = attr->recv_cq,
					   .qp_type = attr->qp_type };
	qp->nic = soft_nic(attr->pd->context);
	qp->cap = attr->cap;
	qp->datagram = attr->qp_type == IBV_QPT_UD;
	qp->signal_all = attr->sq_sig_all;
	qp->extended = attr->comp_mask & IBV_QP_INIT_ATTR_SEND_OPS_FLAGS;
	qp->rnr_retry = SOFT_RNR_INFINITE;
	if (qp->extended)
		soft_post_set_ops(qp, attr->send_ops_flags, dv->wr_flags);
	qp->batch = calloc(qp->cap.max_send_wr, sizeof(*qp->batch));
	qp->recv_wrs = calloc(qp->cap.max_recv_wr, sizeof(*qp->recv_wrs));

	soft_lock();
	error = qp->batch && qp->recv_wrs ? activate_qp(qp, dv->flags & SOFT_QP_UNSOLICITED) :
					    ENOMEM;
	soft_unlock();
	if (!error)
		return &qp->ibv.qp_base;
	free_qp(qp);
	return soft_fail(error);
}

static struct ibv_qp_init_attr_ex to_attr_ex(struct ibv_pd *pd, const struct ibv_qp_init_attr *attr)
{
	return (struct ibv_qp_init_attr_ex){ .qp_context = attr->qp_context,
					     .send_cq = attr->send_cq,
					     .recv_cq = attr->recv_cq,
					     .srq = attr->srq,
					     .cap = attr->cap,
					     .qp_type = attr->qp_type,
					     .sq_sig_all = attr->sq_sig_all,
					     .comp_mask = IBV_QP_INIT_ATTR_PD,
					     .pd = pd };
}

struct ibv_qp *soft_create_qp_ex(struct ibv_context *context, struct ibv_qp_init_attr_ex *attr)
{
	(void)context;
	if (attr->qp_type != IBV_QPT_UD)
		return soft_fail(EOPNOTSUPP);
	return create_qp(attr, &(struct soft_dv_qp_init_attr){ 0 });
}

SOFT_EXPORT struct ibv_qp *ibv_create_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *attr)
{
	struct ibv_qp_init_attr_ex extended = to_attr_ex(pd, attr);
	struct ibv_qp *qp = soft_create_qp_ex(pd->context, &extended);

	attr->cap = extended.cap;
	return qp;
}

SOFT_EXPORT struct ibv_qp *efadv_create_qp_ex(struct ibv_context *context,
					      struct ibv_qp_init_attr_ex *attr, const void *dv_attr,
					      uint32_t dv_size)
{
	struct soft_dv_qp_init_attr dv;

	(void)context;
	if (!soft_copy_in(&dv, sizeof(dv), dv_attr, dv_size) || dv.comp_mask ||
	    attr->qp_type != IBV_QPT_DRIVER)
		return soft_fail(EINVAL);
	return create_qp(attr, &dv);
}

SOFT_EXPORT struct ibv_qp *efadv_create_driver_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *attr,
						  uint32_t type)
{
	struct ibv_qp_init_attr_ex extended = to_attr_ex(pd, attr);
	struct soft_dv_qp_init_attr dv = { .driver_qp_type = type };
	struct ibv_qp *qp = efadv_create_qp_ex(pd->context, &extended, &dv, sizeof(dv));

	attr->cap = extended.cap;
	return qp;
}

SOFT_EXPORT struct ibv_qp_ex *ibv_qp_to_qp_ex(struct ibv_qp *qp)
{
	return soft_qp(qp)->extended ? &soft_qp(qp)->ibv : NULL;
}

SOFT_EXPORT struct soft_dv_qp *efadv_qp_from_ibv_qp_ex(struct ibv_qp_ex *qpx)
{
	return &soft_qp(qpx)->dv;
}

/* The state can only advance, one step at a time: RESET, INIT, RTR, RTS. */
static int modify_qp(struct soft_qp *qp, const struct ibv_qp_attr *attr, int mask)
{
	enum ibv_qp_state from = qp->ibv.qp_base.state;
	enum ibv_qp_state to = mask & IBV_QP_STATE ? attr->qp_state : from;

	if (soft_qp_inherited(qp))
		return EIO;
	if (to > IBV_QPS_RTS || to < from ||
	    mask & ~(IBV_QP_STATE | IBV_QP_CUR_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT |
		     IBV_QP_QKEY | IBV_QP_SQ_PSN | IBV_QP_RNR_RETRY))
		return EOPNOTSUPP;
	if (to > from + 1 || (from == IBV_QPS_RESET && to != from && !(mask & IBV_QP_QKEY)) ||
	    (mask & IBV_QP_PORT && attr->port_num != 1) ||
	    (mask & IBV_QP_PKEY_INDEX && attr->pkey_index) ||
	    (mask & IBV_QP_RNR_RETRY && attr->rnr_retry > SOFT_RNR_INFINITE))
		return EINVAL;
	if (mask & IBV_QP_QKEY)
		qp->rx_ring->qkey = attr->qkey;
	if (mask & IBV_QP_RNR_RETRY)
		qp->rnr_retry = attr->rnr_retry;
	qp->ibv.qp_base.state = to;
	qp->rx_ring->ready = to >= IBV_QPS_RTR;
	return 0;
}

SOFT_EXPORT int ibv_modify_qp(struct ibv_qp *ibv_qp, struct ibv_qp_attr *attr, int mask)
{
	int error;

	soft_lock();
	error = modify_qp(soft_qp(ibv_qp), attr, mask);
	soft_unlock();
	return error;
}

SOFT_EXPORT int ibv_query_qp(struct ibv_qp *ibv_qp, struct ibv_qp_attr *attr, int mask,
			     struct ibv_qp_init_attr *init)
{
	const struct soft_qp *qp = soft_qp(ibv_qp);

	(void)mask;
	soft_lock();
	attr->qp_state = attr->cur_qp_state = ibv_qp->state;
	attr->qkey = qp->rx_ring->qkey;
	attr->rnr_retry = qp->rnr_retry;
	attr->cap = qp->cap;
	attr->port_num = 1;
	*init = (struct ibv_qp_init_attr){
		ibv_qp->qp_context, ibv_qp->send_cq, ibv_qp->recv_cq, NULL, qp->cap,
		ibv_qp->qp_type,    qp->signal_all
	};
	soft_unlock();
	return 0;
}

/* The device does not promise to write a message's bytes in order. */
SOFT_EXPORT int ibv_query_qp_data_in_order(struct ibv_qp *qp, enum ibv_wr_opcode op, uint32_t flags)
{
	(void)qp, (void)op, (void)flags;
	return 0;
}

SOFT_EXPORT int ibv_destroy_qp(struct ibv_qp *ibv_qp)
{
	struct soft_qp *qp = soft_qp(ibv_qp);
	struct soft_address address = soft_own_address(qp->nic->index, ibv_qp->qp_num);

	soft_lock();
	if (!soft_qp_inherited(qp)) {
		soft_direct_remove_qp(qp);
		qp->rx_ring->closed = true;
		soft_qp_file_remove(soft.id, &address);
		soft_progress_remove_qp(qp);
	}
	soft_transmit_drop_qp(qp);
	LIST_REMOVE(qp, in_cq);
	soft_cq_ring_release(soft_cq(ibv_qp->send_cq), qp, qp->cap.max_send_wr);
	soft_cq_ring_release(soft_cq(ibv_qp->recv_cq), qp, qp->cap.max_recv_wr);
	soft_pd(ibv_qp->pd)->refcnt--;
	soft_unlock();
	free_qp(qp);
	return 0;
}
