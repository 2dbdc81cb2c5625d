/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Checks the field `seq` of an endpoint's events, and calls loss.c where events are missing. It
 * also finds out whether several threads use the endpoint.
 */

#ifndef FABRIC_SEQUENCE_H
#define FABRIC_SEQUENCE_H

#include "model/fabric/state.h"

/* How an event relates to the endpoint's count of operations, which is the field `op`. */
enum seq_event {
	/* The start of an operation, which normally has the next number. */
	SEQ_START,
	/* Calls that libfabric refused. They have used up numbers. */
	SEQ_REFUSED,
	/* A loop of peeks. It has used up numbers too. */
	SEQ_PEEKS,
	/* A completion or a cancellation. */
	SEQ_OTHER,
};

/* Call one of these two for each of the endpoint's events that has `seq`, before handling it. */
void sequence_check_op(struct ep_state *ep, const struct event *event, enum seq_event kind);
void sequence_check_packet(struct ep_state *ep, const struct event *event);

/* For efa:setup_closed. Returns whether the endpoint's last operation events are missing. */
bool sequence_check_close(struct ep_state *ep, const struct event *event);

/* The host has reached its size limit, so the numbers so far say nothing about the next ones. */
void sequence_mark_stale(struct ep_state *ep);

#endif /* FABRIC_SEQUENCE_H */
