/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Wraps an endpoint. The wrappers of its data transfers are in msg.c, tagged.c, rma.c and atomic.c.
 */

#ifndef EFA_TP_FABRIC_EP_H
#define EFA_TP_FABRIC_EP_H

#include "fabric/types.h"

void efa_tp_ep_wrap(struct efa_tp_domain *domain, struct fid_ep *fid, const struct fi_info *info);

#endif /* EFA_TP_FABRIC_EP_H */
