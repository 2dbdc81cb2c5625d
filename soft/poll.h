/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The verbs that poll a CQ or arm it. They make progress too, and take the process lock. */

#ifndef SOFT_POLL_H
#define SOFT_POLL_H

#include "types.h"

/* Sets the function pointers of a new CQ, for ibv_start_poll() and the ibv_wc_read_*() calls. */
void soft_poll_set_ops(struct soft_cq *cq, uint64_t wc_flags, uint64_t dv_flags);

/* These implement ibv_poll_cq() and ibv_req_notify_cq(). */
int soft_poll_cq(struct ibv_cq *ibv_cq, int count, struct ibv_wc *wcs);
int soft_req_notify_cq(struct ibv_cq *ibv_cq, int solicited_only);

#endif /* SOFT_POLL_H */
