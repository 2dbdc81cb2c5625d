/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The ring that holds a CQ's entries. It never overruns, because each QP reserves an entry for
 * every WR that it can have outstanding. Call these with the process lock held.
 */

#ifndef SOFT_CQ_RING_H
#define SOFT_CQ_RING_H

#include "types.h"

/* Grows the ring for a new QP's `entries` WRs. Returns false for lack of memory. */
bool soft_cq_ring_reserve(struct soft_cq *cq, uint32_t entries);

/* Gives a QP's reservation back, and drops the QP's completions. */
void soft_cq_ring_release(struct soft_cq *cq, const struct soft_qp *qp, uint32_t entries);

/*
 * Adds a completion, and notifies the completion channel if the CQ is armed. Under data path
 * direct, the completion goes to the ring of direct_cq.h instead.
 */
void soft_cq_ring_push(struct soft_cq *cq, const struct soft_cqe *cqe);

/* Removes the oldest completion, which frees its WR's place in the QP. Returns false if empty. */
bool soft_cq_ring_pop(struct soft_cq *cq, struct soft_cqe *cqe);

#endif /* SOFT_CQ_RING_H */
