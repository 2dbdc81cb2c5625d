/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Data path direct: the application accesses a NIC's queues itself, and calls no verb to post or to
 * poll. The device offers this under EFA_SOFT_DATA_PATH=direct. A CQ or QP takes this path once the
 * application has asked for its rings, and the others still use verbs.
 *
 * direct.c	gives out a QP's rings, and decides when the progress thread polls the doorbells
 * direct_wq.c	converts descriptors (descriptors.h) to WRs, which then take the usual path
 * direct_cq.c	gives out a CQ's ring, and writes completions to it
 *
 * Call these with the process lock held.
 */

#ifndef SOFT_DIRECT_H
#define SOFT_DIRECT_H

#include "types.h"

/* For the progress thread: polls all doorbells. Returns when to call again, or SOFT_NEVER. */
uint64_t soft_direct_progress(void);

/*
 * Stops polling the doorbells of a QP that is being destroyed, if it has any. First executes the
 * WRs that they announce, as a NIC would have done by now.
 */
void soft_direct_remove_qp(struct soft_qp *qp);

#endif /* SOFT_DIRECT_H */
