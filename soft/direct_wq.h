/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The work queues of a QP under data path direct. The application writes descriptors to a ring, and
 * then stores the low 16 bits of their count in a doorbell.
 */

#ifndef SOFT_DIRECT_WQ_H
#define SOFT_DIRECT_WQ_H

#include "types.h"

/*
 * Under the process lock. Passes the descriptors that the doorbells announce to receive.h and
 * transmit.h. Returns whether there were any.
 */
bool soft_direct_wq_fetch(struct soft_qp *qp);

#endif /* SOFT_DIRECT_WQ_H */
