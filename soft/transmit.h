/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Takes a send WR from its post to its completion, with any delays, retries and timeouts. Call
 * these with the process lock held.
 */

#ifndef SOFT_TRANSMIT_H
#define SOFT_TRANSMIT_H

#include "types.h"

/* Executes a WR at once if possible, and otherwise queues a copy on its peer. */
void soft_transmit(struct soft_qp *qp, struct soft_send_wr *wr);

/* Completes an invalid WR with the error `status`, without executing it. */
void soft_transmit_reject(struct soft_qp *qp, const struct soft_send_wr *wr,
			  enum soft_status status);

/* Tries the queued WRs that are due. Returns when to call again, or SOFT_NEVER. */
uint64_t soft_transmit_progress(void);

/* Frees the peers and the queued WRs of a QP that is being destroyed, without completions. */
void soft_transmit_drop_qp(struct soft_qp *qp);

#endif /* SOFT_TRANSMIT_H */
