/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Wraps the polling of a verbs CQ, to trace each work completion (WC). */

#ifndef EFA_TP_VERBS_CQ_H
#define EFA_TP_VERBS_CQ_H

#include <stdbool.h>

#include <infiniband/verbs.h>

/*
 * Does nothing if the CQ is wrapped already. Returns false for lack of memory, or if the CQ's
 * completions have no QP number.
 */
bool efa_tp_verbs_cq_wrap(struct ibv_cq *ibv_cq);

/* Replaces ibv_destroy_cq(). */
int efa_tp_destroy_cq(struct ibv_cq *ibv_cq);

#endif /* EFA_TP_VERBS_CQ_H */
