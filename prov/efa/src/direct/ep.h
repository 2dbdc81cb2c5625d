/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Starts and stops following the QPs of an endpoint. */

#ifndef EFA_TP_DIRECT_EP_H
#define EFA_TP_DIRECT_EP_H

#include "direct/poll_list.h"

/* A CQ that the application opened with fi_cq_open(), so its ring is in host memory. */
struct efa_tp_bound_cq {
	/* The provider's struct fid_cq. */
	const void *fid;
	struct efa_tp_poll_list *poll_list;
};

struct efa_tp_direct_bindings {
	/* The CQs on which the endpoint's send queues and receive queues complete. */
	struct efa_tp_bound_cq tx, rx;
	/* What a read of the endpoint's counters polls, or NULL if it has no counter. */
	struct efa_tp_poll_list *cntr_poll_list;
};

/*
 * Call after a successful fi_enable(), for `enabling->direct_qps`. Returns the field `packets` of
 * efa:setup_endpoint.
 */
enum efa_tp_packets efa_tp_direct_ep_follow(const struct efa_tp_ep_enabling *enabling,
					    const struct efa_tp_direct_bindings *bindings);

/* Replaces ibv_destroy_qp(). */
int efa_tp_direct_destroy_qp(struct ibv_qp *ibv_qp);

#endif /* EFA_TP_DIRECT_EP_H */
