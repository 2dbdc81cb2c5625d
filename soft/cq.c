/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Completion queues: their life, and the ring that holds their entries. */

#include "types.h"

static struct soft_cqe *cqe_at(const struct soft_cq *cq, uint32_t index)
{
	return &cq->entries[(cq->first + index) % cq->capacity];
}

bool soft_cq_ring_reserve(struct soft_cq *cq, uint32_t entries)
{
	uint32_t capacity = cq->ibv.cqe + cq->reserved + entries;

	if (capacity > cq->capacity) {
		struct soft_cqe *larger = calloc(capacity, sizeof(*larger));

		if (!larger)
			return false;
		for (uint32_t i = 0; i < cq->count; i++)
			larger[i] = *cqe_at(cq, i);
		free(cq->entries);
		cq->entries = larger;
		cq->capacity = capacity;
		cq->first = 0;
	}
	cq->reserved += entries;
	return true;
}

/* The completions of a destroyed queue pair go with it, as libfabric expects. */
void soft_cq_ring_release(struct soft_cq *cq, const struct soft_qp *qp, uint32_t entries)
{
	uint32_t kept = 0;

	for (uint32_t i = 0; i < cq->count; i++) {
		if (cqe_at(cq, i)->qp != qp)
			*cqe_at(cq, kept++) = *cqe_at(cq, i);
		else if (cqe_at(cq, i)->pkt_flags & SOFT_PKT_UNSOLICITED)
			cq->unsolicited--;
	}
	cq->count = kept;
	cq->reserved -= entries;
}

void soft_cq_ring_push(struct soft_cq *cq, const struct soft_cqe *cqe)
{
	*cqe_at(cq, cq->count++) = *cqe;
	if (cqe->pkt_flags & SOFT_PKT_UNSOLICITED)
		cq->unsolicited++;
	if (cq->armed)
		soft_comp_channel_notify(cq);
}

bool soft_cq_ring_pop(struct soft_cq *cq, struct soft_cqe *cqe)
{
	if (!cq->count)
		return false;
	*cqe = *cqe_at(cq, 0);
	cqe->qpn = cqe->qp->ibv.qp_base.qp_num;
	/* Starting over keeps a quiet queue within a few cache lines. */
	cq->first = --cq->count ? (cq->first + 1) % cq->capacity : 0;

	if (cqe->pkt_flags & SOFT_PKT_UNSOLICITED)
		cq->unsolicited--;
	else if (cqe->opcode & IBV_WC_RECV)
		cqe->qp->rq_used--;
	else
		cqe->qp->sq_used--;
	return true;
}

static struct ibv_cq_ex *create_cq(struct ibv_context *context,
				   const struct ibv_cq_init_attr_ex *attr, uint64_t dv_flags)
{
	uint64_t supported = SOFT_WC_SGID | (soft_settings.rdma_write ? SOFT_WC_UNSOLICITED : 0);
	struct soft_cq *cq;

	if (attr->comp_mask || attr->wc_flags & ~(uint64_t)IBV_WC_STANDARD_FLAGS ||
	    dv_flags & ~supported)
		return soft_fail(EOPNOTSUPP);
	if (!attr->cqe || attr->cqe > SOFT_MAX_CQE ||
	    attr->comp_vector >= (uint32_t)context->num_comp_vectors)
		return soft_fail(EINVAL);
	cq = calloc(1, sizeof(*cq));
	if (!cq)
		return NULL;
	cq->ibv.context = context;
	cq->ibv.channel = attr->channel;
	cq->ibv.cq_context = attr->cq_context;
	cq->ibv.cqe = attr->cqe;
	pthread_mutex_init(&cq->poll_lock, NULL);
	pthread_cond_init(&cq->ibv.cond, NULL);
	soft_poll_set_ops(cq, attr->wc_flags, dv_flags);
	if (attr->channel) {
		soft_lock();
		attr->channel->refcnt++;
		soft_unlock();
	}
	return &cq->ibv;
}

struct ibv_cq_ex *soft_create_cq_ex(struct ibv_context *context, struct ibv_cq_init_attr_ex *attr)
{
	return create_cq(context, attr, 0);
}

SOFT_EXPORT struct ibv_cq *ibv_create_cq(struct ibv_context *context, int cqe, void *cq_context,
					 struct ibv_comp_channel *channel, int comp_vector)
{
	struct ibv_cq_init_attr_ex attr = {
		.cqe = cqe, .cq_context = cq_context, .channel = channel, .comp_vector = comp_vector
	};

	return ibv_cq_ex_to_cq(create_cq(context, &attr, 0));
}

SOFT_EXPORT struct ibv_cq_ex *efadv_create_cq(struct ibv_context *context,
					      struct ibv_cq_init_attr_ex *attr, const void *dv_attr,
					      uint32_t dv_size)
{
	struct soft_dv_cq_init_attr dv;

	if (!soft_copy_in(&dv, sizeof(dv), dv_attr, dv_size) || dv.comp_mask)
		return soft_fail(EOPNOTSUPP);
	return create_cq(context, attr, dv.wc_flags);
}

SOFT_EXPORT struct soft_dv_cq *efadv_cq_from_ibv_cq_ex(struct ibv_cq_ex *cqx)
{
	return &soft_cq(cqx)->dv;
}

SOFT_EXPORT int ibv_destroy_cq(struct ibv_cq *ibv_cq)
{
	struct soft_cq *cq = soft_cq(ibv_cq);
	bool in_use;

	soft_lock();
	in_use = cq->reserved;
	if (!in_use && cq->ibv.channel)
		soft_comp_channel_remove_cq(cq);
	soft_unlock();
	if (in_use)
		return EBUSY;
	free(cq->entries);
	free(cq);
	return 0;
}
