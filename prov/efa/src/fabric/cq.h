/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Wraps a completion queue (CQ). The wrappers of the calls that read it are in cq_read.c. */

#ifndef EFA_TP_FABRIC_CQ_H
#define EFA_TP_FABRIC_CQ_H

#include "fabric/types.h"

void efa_tp_cq_wrap(struct efa_tp_domain *domain, struct fid_cq *fid,
		    const struct fi_cq_attr *attr);

/* Returns NULL if the CQ is not wrapped. */
struct efa_tp_cq *efa_tp_cq_from_fid(const struct fid *fid);

/* Wraps the CQ's current fi_ops_cq. Call it again whenever the provider may have replaced that. */
void efa_tp_cq_wrap_ops(struct efa_tp_cq *cq);

/* Adds (`delta` 1) or removes (`delta` -1) an endpoint that is bound to the CQ with FI_RECV. */
void efa_tp_cq_update_rx_eps(struct efa_tp_cq *cq, struct efa_tp_fid_state *ep_state, int delta);

#endif /* EFA_TP_FABRIC_CQ_H */
