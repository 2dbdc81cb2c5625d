/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Fills the queues from the events about a message: its send, its completion and its packets. */

#ifndef MATCH_MSG_EVENTS_H
#define MATCH_MSG_EVENTS_H

#include "model/match/state.h"

/* Each handles the enum match_kind of its name. */
void msg_on_send(struct src_queue *source, const struct match_event *send);
void msg_on_send_end(struct src_queue *source, const struct match_event *end);
void msg_on_arrival(struct src_queue *source, const struct match_event *arrival);
void msg_on_further_packet(struct src_queue *source, const struct match_event *packet);

#endif /* MATCH_MSG_EVENTS_H */
