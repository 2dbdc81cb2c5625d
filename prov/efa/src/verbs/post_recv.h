/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Saves the buffer of each receive WR, so that the header can be read when a packet arrives. */

#ifndef EFA_TP_VERBS_POST_RECV_H
#define EFA_TP_VERBS_POST_RECV_H

#include <infiniband/verbs.h>

/* Replaces ibv_context.ops.post_recv. */
int efa_tp_post_recv(struct ibv_qp *ibv_qp, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad);

#endif /* EFA_TP_VERBS_POST_RECV_H */
