/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Gives each packet the ID of its message, for a sink that wants packets. A packet has only a
 * msg_id, and the ID comes from the send with that msg_id.
 */

#ifndef MATCH_PACKET_IDS_H
#define MATCH_PACKET_IDS_H

#include "model/match/state.h"

/* Records the ID for a send's msg_id, and reports the packets that were held for it. */
void packet_ids_on_send(struct src_queue *source, const struct match_event *send);

/* Reports and frees the packet of a MATCH_PACKET, or holds it until its send is seen. */
void packet_ids_on_packet(struct src_queue *source, const struct match_event *event);

/* Reports the packets that are still held, with NO_MESSAGE, and frees all entries. */
void packet_ids_flush(struct rx_ctx *rx);

#endif /* MATCH_PACKET_IDS_H */
