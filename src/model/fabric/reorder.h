/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Emits MATCH_ARRIVAL for the REQ packets that an endpoint polls, in the order of their msg_id. */

#ifndef FABRIC_REORDER_H
#define FABRIC_REORDER_H

#include "model/fabric/state.h"

/* For a packet from the peer that has a header, of any type. */
void reorder_packet(struct peer_state *peer, const struct event *event);

/* Emits all held packets. The peer's next packet then shows which msg_id is due. */
void reorder_flush(struct peer_state *peer);

/* Emits all held packets, where the provider has forgotten the peer: its next msg_id is 0. */
void reorder_restart(struct peer_state *peer);

#endif /* FABRIC_REORDER_H */
