/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The sender's side of each message: emits MATCH_SEND and MATCH_SEND_END. */

#ifndef FABRIC_SENDS_H
#define FABRIC_SENDS_H

#include "model/fabric/pending_op.h"

/* For the start of any operation but a receive. */
void sends_start(struct pending_op *send, const struct event *event);

/*
 * For a work request that the provider has posted. `wr_kind` is OP_SEND, OP_READ or OP_WRITE.
 * Returns the peer, or NULL. If this is the first packet of a message, sets `*first_of_op` to the
 * number of that operation.
 */
struct peer_state *sends_packet_posted(struct ep_state *ep, const struct event *event,
				       enum op_kind wr_kind, uint64_t *first_of_op);

/* For efa:packet_error. Only that event says which message an injected send's failure concerns. */
void sends_packet_failed(struct ep_state *ep, const struct event *event);

/* `send` is NULL if the operation's start is not in the trace. */
void sends_complete(struct ep_state *ep, struct pending_op *send,
		    const struct completion *completion);

/* Stops waiting for the packets of all sends to the peer. */
void sends_flush(struct peer_state *peer);

/* The same, where the provider has forgotten the peer: its next msg_id is 0. */
void sends_restart(struct peer_state *peer);

/* Some of the endpoint's sends may be missing from the trace. Flushes those to all peers. */
void sends_report_loss(struct ep_state *ep);

#endif /* FABRIC_SENDS_H */
