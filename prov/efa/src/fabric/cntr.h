/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Wraps a libfabric counter (fi_cntr), for efa:op_counter. If an operation generates no completion,
 * a counter is the only sign that it has ended. For `--level counters`, see fabric/counters.h.
 */

#ifndef EFA_TP_FABRIC_CNTR_H
#define EFA_TP_FABRIC_CNTR_H

#include "fabric/types.h"

void efa_tp_cntr_wrap(struct efa_tp_domain *domain, struct fid_cntr *fid);

/* Returns the counter's ID in the trace, or 0 if the counter is not wrapped. */
uint32_t efa_tp_cntr_id(const struct fid *fid);

#endif /* EFA_TP_FABRIC_CNTR_H */
