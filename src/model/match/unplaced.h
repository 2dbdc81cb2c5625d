/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Pairs a send with its arrival where only a lower bound of its msg_id is known. That happens under
 * data path direct, when calls of several threads to one peer overlap. Each thread's messages keep
 * their order, so the send's arrival is the first with its tag, from that bound on, that has no
 * send yet. If several threads use the tag, the pairing only keeps the count.
 */

#ifndef MATCH_UNPLACED_H
#define MATCH_UNPLACED_H

#include "model/match/state.h"

/* For a MATCH_SEND with NUMBERED_AT_LEAST. If it has not arrived, it waits in `in_flight`. */
void unplaced_add_send(struct src_queue *source, const struct match_event *send);

/* Call before an arrival is handled. If it is that of a waiting send, gives the send its msg_id. */
void unplaced_on_arrival(struct src_queue *source, const struct match_event *arrival);

#endif /* MATCH_UNPLACED_H */
