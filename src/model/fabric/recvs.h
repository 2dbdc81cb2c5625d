/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The receiver's side of each message: what a receive accepts, and what its completion shows. */

#ifndef FABRIC_RECVS_H
#define FABRIC_RECVS_H

#include "model/fabric/pending_op.h"

void recvs_start(struct pending_op *recv);

/*
 * For the completion of a receive, or of a peer's write. `recv` is NULL if the completion names no
 * receive whose start is in the trace.
 */
void recvs_complete(struct ep_state *ep, struct pending_op *recv,
		    const struct completion *completion);

#endif /* FABRIC_RECVS_H */
