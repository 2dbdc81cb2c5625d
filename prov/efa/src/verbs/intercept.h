/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Intercepts the EFA provider's verbs calls, to trace what it posts to the NIC and polls from it.
 * Start reading verbs/ here.
 *
 * No libfabric object leads to a verbs object. So the provider's imports from libibverbs and libefa
 * are redirected to nic.c, ah.c, mr.c, qp.c and cq.c. That reveals each QP, and qp.c then has the
 * function pointers of the QP, of its CQs and of its NIC replaced. On the data path:
 *
 * post_send.c, post_recv.c	see each WR, and save what its completion needs in a wr_ring.h
 * cq.c				sees each completion
 * rdm_header.c			parses the header of a sent or received packet
 * pkt_event.c			emits the events
 */

#ifndef EFA_TP_VERBS_INTERCEPT_H
#define EFA_TP_VERBS_INTERCEPT_H

/* `code` is any address inside the EFA provider. Call this before the provider opens a domain. */
void efa_tp_verbs_intercept(const void *code);

#endif /* EFA_TP_VERBS_INTERCEPT_H */
