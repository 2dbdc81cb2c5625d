/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Pairs packets that have no header with the completions that they cause. These are the messages
 * of efa-direct, of dgram endpoints and of zero-copy receives, and RDMA writes with immediate data.
 */

#ifndef FABRIC_HEADERLESS_H
#define FABRIC_HEADERLESS_H

#include "model/fabric/state.h"

/* For a packet that the endpoint has polled. `peer` is NULL if the sender is unknown. */
void headerless_add(struct ep_state *ep, const struct event *event, struct peer_state *peer,
		    bool is_write);

/*
 * Takes the packet that caused the completion. If that packet and its sender are known, fills in
 * `*arrival` and returns the sender. Otherwise returns NULL. `cq_empty_at` is as in struct rx_op.
 */
struct peer_state *headerless_take(struct ep_state *ep, const struct completion *completion,
				   int64_t cq_empty_at, struct arrival *arrival);

/* Drops the endpoint's packets. No more are paired until its CQ has been found empty. */
void headerless_flush(struct ep_state *ep);

#endif /* FABRIC_HEADERLESS_H */
