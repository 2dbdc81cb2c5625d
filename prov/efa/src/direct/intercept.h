/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Traces packets under data path direct, where the provider reads and writes the NIC's rings
 * itself and calls no verb. Start reading direct/ here.
 *
 * Everything here only reads. It never touches a send queue, which is write-only memory of the NIC,
 * nor a doorbell. So a post is not seen, but every completion is.
 *
 * ep.c			starts and stops following a QP
 * poll_list.h		encloses each call that polls, for the CQs that the call may poll
 * cq.c			walks a CQ's ring
 * completion.c		converts an entry to the event that verbs/ would emit
 * recv_mirror.c	finds the buffer of a received RDM packet, for its header
 * layout.c		finds the provider's private indices of the rings
 * msg_ids.h		numbers the sends as the provider does, since their headers are not seen
 */

#ifndef EFA_TP_DIRECT_INTERCEPT_H
#define EFA_TP_DIRECT_INTERCEPT_H

/* Call after efa_tp_verbs_intercept(), with the same argument. */
void efa_tp_direct_intercept(const void *code);

#endif /* EFA_TP_DIRECT_INTERCEPT_H */
