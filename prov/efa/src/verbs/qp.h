/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Wraps each queue pair (QP) while its endpoint is enabled, and unwraps it when it is destroyed. */

#ifndef EFA_TP_VERBS_QP_H
#define EFA_TP_VERBS_QP_H

#include <infiniband/verbs.h>

/* These replace ibv_modify_qp(), ibv_destroy_qp() and efadv_query_qp_wqs(). */
int efa_tp_modify_qp(struct ibv_qp *ibv_qp, struct ibv_qp_attr *attr, int mask);
int efa_tp_destroy_qp(struct ibv_qp *ibv_qp);
int efa_tp_query_qp_wqs(struct ibv_qp *ibv_qp, void *sq, void *rq, uint32_t len);

#endif /* EFA_TP_VERBS_QP_H */
