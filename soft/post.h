/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The verbs that post to a send queue. They validate each WR, and pass it to transmit.h. */

#ifndef SOFT_POST_H
#define SOFT_POST_H

#include "types.h"

/* Sets the function pointers of a new QP, for the ibv_wr_*() calls. */
void soft_post_set_ops(struct soft_qp *qp, uint64_t send_ops, uint64_t dv_flags);

/* Implements ibv_post_send(). Takes the process lock. */
int soft_post_send(struct ibv_qp *ibv_qp, struct ibv_send_wr *wr, struct ibv_send_wr **bad);

#endif /* SOFT_POST_H */
