/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Handles completed receives. Those of one endpoint are decided in the order in which they come,
 * so a receive that must wait for more events defers all that follow it.
 */

#ifndef MATCH_RECEIVE_H
#define MATCH_RECEIVE_H

#include "model/match/state.h"

/* Decides a MATCH_RECV, or defers a copy of it. */
void receive_handle(struct rx_ctx *rx, const struct match_event *receive);

/* Decides as many deferred receives as the events so far allow, or all if `must_decide`. */
void receive_retry_deferred(struct rx_ctx *rx, bool must_decide);

#endif /* MATCH_RECEIVE_H */
