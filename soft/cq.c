/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The verbs that create and destroy a CQ. Its entries are in cq_ring.c, and polling in poll.c. */

#include "cq.h"

#include "comp_channel.h"
#include "efadv.h"
#include "poll.h"
#include "process.h"
#include "settings.h"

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
	soft_direct_ring_unmap(&cq->direct.ring);
	free(cq->entries);
	free(cq);
	return 0;
}
