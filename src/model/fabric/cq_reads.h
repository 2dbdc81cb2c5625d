/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Follows when each CQ was last empty, which bounds how long a completion has been waiting there.
 */

#ifndef FABRIC_CQ_READS_H
#define FABRIC_CQ_READS_H

#include "model/fabric/state.h"

/* Call it for each completion that the application reads, before the functions below. */
void cq_reads_add(struct ep_state *ep, const struct completion *completion);

/* Returns op.polled_ns for an operation other than a receive, which has just completed. */
int64_t cq_reads_polled_ns(struct ep_state *ep, const struct op *op);

#endif /* FABRIC_CQ_READS_H */
