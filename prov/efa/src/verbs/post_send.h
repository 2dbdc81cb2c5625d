/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Traces the work requests (WRs) of a send queue, from ibv_post_send() and the ibv_wr_*() calls. */

#ifndef EFA_TP_VERBS_POST_SEND_H
#define EFA_TP_VERBS_POST_SEND_H

#include "verbs/types.h"

/* Replaces the QP's ibv_wr_*() function pointers, if it has any. */
void efa_tp_wr_ops_wrap(struct efa_tp_qp *qp);

/* Restores the real ibv_wr_*() function pointers. */
void efa_tp_wr_ops_unwrap(const struct efa_tp_qp *qp);

/* Replaces ibv_context.ops.post_send. */
int efa_tp_post_send(struct ibv_qp *ibv_qp, struct ibv_send_wr *wr, struct ibv_send_wr **bad);

#endif /* EFA_TP_VERBS_POST_SEND_H */
