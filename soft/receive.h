/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A QP's receive queue. */

#ifndef SOFT_RECEIVE_H
#define SOFT_RECEIVE_H

#include "types.h"

/* Adds one WR to the queue. Returns 0 or an errno value. Call with the process lock held. */
int soft_receive_add_wr(struct soft_qp *qp, const struct ibv_recv_wr *wr);

/* Implements ibv_post_recv(). Takes the process lock. */
int soft_post_recv(struct ibv_qp *ibv_qp, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad);

/*
 * Copies each packet of the QP's RX ring into its posted buffer, and adds its completion. Call with
 * the process lock held.
 */
void soft_receive_progress(struct soft_qp *qp);

#endif /* SOFT_RECEIVE_H */
