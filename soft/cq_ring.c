/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Adds entries to a CQ's ring, and removes them. */

#include "cq_ring.h"

#include "comp_channel.h"
#include "direct_cq.h"
#include "rx_ring.h"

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

/* libfabric expects that the completions of a destroyed QP are dropped. */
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

/* Frees the place that the completion's WR has in its QP. An unsolicited write has no WR. */
static void retire_wr(const struct soft_cqe *cqe)
{
	if (!(cqe->opcode & IBV_WC_RECV))
		cqe->qp->sq_used--;
	else if (!(cqe->pkt_flags & SOFT_PKT_UNSOLICITED))
		cqe->qp->rq_used--;
}

void soft_cq_ring_push(struct soft_cq *cq, const struct soft_cqe *cqe)
{
	if (soft_cq_is_direct(cq)) {
		soft_direct_cq_push(cq, cqe);
		retire_wr(cqe);
		return;
	}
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
	/* Restart at index 0 when empty, so that a quiet CQ stays within a few cache lines. */
	cq->first = --cq->count ? (cq->first + 1) % cq->capacity : 0;

	if (cqe->pkt_flags & SOFT_PKT_UNSOLICITED)
		cq->unsolicited--;
	retire_wr(cqe);
	return true;
}
