/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Emits a struct packet for each packet, with the message that it serves. Call these functions only
 * if a sink wants packets. `peer` may be NULL, and `wr_kind` is OP_SEND, OP_READ or OP_WRITE.
 */

#ifndef FABRIC_PACKETS_H
#define FABRIC_PACKETS_H

#include "model/fabric/state.h"

/* `first_of_op` is the number of the operation that the packet starts, or 0. */
void packets_posted(struct ep_state *ep, const struct event *event, struct peer_state *peer,
		    enum op_kind wr_kind, uint64_t first_of_op);

void packets_received(struct ep_state *ep, const struct event *event, struct peer_state *peer,
		      enum op_kind wr_kind);

/* For efa:packet_done and efa:packet_error. A posted packet is emitted then, with its status. */
void packets_completed(struct ep_state *ep, const struct event *event);

/* The same for a send queue under data path direct. The packet gets its completion's time. */
void packets_completed_without_post(struct ep_state *ep, const struct event *event);

/* Emits the packets that never completed. It may be called whatever the sinks want. */
void packets_finish(struct host_replay *replay);

#endif /* FABRIC_PACKETS_H */
