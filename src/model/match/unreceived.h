/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reports the messages that are certain to be still waiting for a receive, if a sink wants them. */

#ifndef MATCH_UNRECEIVED_H
#define MATCH_UNRECEIVED_H

#include "model/match/state.h"

/* A receive that cannot be joined took a message with this tag, which may still be in a queue. */
void unreceived_discount(struct rx_ctx *rx, uint64_t tag);

/* Call it just before the source's messages are dropped. */
void unreceived_report(const struct src_queue *source);

#endif /* MATCH_UNRECEIVED_H */
