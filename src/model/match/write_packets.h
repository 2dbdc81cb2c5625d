/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Finds the first packet of an emulated write, which the provider sends as packets where the NIC
 * has no RDMA write. Such a packet has no msg_id, so it is kept until its write is joined.
 */

#ifndef MATCH_WRITE_PACKETS_H
#define MATCH_WRITE_PACKETS_H

#include "model/match/state.h"

/* Keeps a MATCH_ARRIVAL of TRAFFIC_WRITE. */
void write_packets_add(struct src_queue *source, const struct match_event *arrival);

/* Removes and returns the first packet of a joined write. Its `time` is NO_TIME if none fits. */
struct packet_poll write_packets_take(struct src_queue *source, const struct match_event *send,
				      const struct match_event *receive);

void write_packets_free(struct src_queue *source);

#endif /* MATCH_WRITE_PACKETS_H */
