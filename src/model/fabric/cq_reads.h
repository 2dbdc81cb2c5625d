/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Follows when each CQ was last empty, which bounds how long a completion has been waiting there.
 */

#ifndef FABRIC_CQ_READS_H
#define FABRIC_CQ_READS_H

#include "model/fabric/state.h"

/* Call it for each completion that the application reads, before the functions below. */
void cq_reads_add(struct ep_state *ep, const struct completion *completion, int32_t tid);

/* Returns op.polled_ns for an operation other than a receive, which has just completed. */
int64_t cq_reads_polled_ns(struct ep_state *ep, const struct op *op);

/* For a sink that wants packet_time: efa:packet_send and its like, and efa:packet_done. */
void cq_reads_packet_posted(const struct peer_state *peer, const struct event *event);
void cq_reads_packet_done(struct ep_state *ep, const struct event *event);

/* Whether the completions of the endpoint's receive CQ may be out of order at present. */
static inline bool cq_reads_are_shared(const struct ep_state *ep)
{
	return ep->first_on_cq->cq_reads.rx.shared_until >= ep->replay->now;
}

/* All that the NIC had put into the endpoint's receive CQ by then has been read; or NO_TIME. */
static inline int64_t cq_reads_empty_at(const struct ep_state *ep)
{
	return ep->first_on_cq->cq_reads.rx.empty_at ?: NO_TIME;
}

#endif /* FABRIC_CQ_READS_H */
