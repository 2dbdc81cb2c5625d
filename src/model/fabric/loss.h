/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * What follows from missing events: the state that depended on them is flushed, and the matcher
 * gets an event about the loss. The callers decide when events are missing.
 */

#ifndef FABRIC_LOSS_H
#define FABRIC_LOSS_H

#include "model/fabric/state.h"

/* Some of the endpoint's efa:op_* or efa:wait_* events are missing. */
void loss_of_ops(struct ep_state *ep);

/* Some of the endpoint's efa:packet_* events are missing. */
void loss_of_packets(struct ep_state *ep);

/* Packets may have arrived unseen. Flushes only the packets that wait on the endpoint. */
void loss_of_arrivals(struct ep_state *ep);

#endif /* FABRIC_LOSS_H */
