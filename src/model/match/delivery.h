/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Bounds the time by which a message was delivered. A short message is delivered once all its data
 * has reached the receiver. A long message is delivered once a receive has matched it.
 */

#ifndef MATCH_DELIVERY_H
#define MATCH_DELIVERY_H

#include "model/match/state.h"

/* Later than any time: the events so far give no bound. */
#define DELIVERY_UNKNOWN INT64_MAX

/* libfabric's default for the longest medium message. */
#define MEDIUM_MAX 65536

/* The class of a send of `len` bytes, where no header shows its protocol. */
static inline enum size_class size_class_of(const struct src_queue *source, uint64_t len)
{
	bool is_on_nic = source->rx->endpoint->gid && !source->maybe_shm;

	return len > MEDIUM_MAX && is_on_nic && !source->rx->endpoint->is_direct ? SIZE_LONG :
										   SIZE_SHORT;
}

/* Whether the message of a send or a receive cannot be unexpected. */
static inline bool is_taken_on_arrival(const struct rx_ctx *rx, const struct match_event *event)
{
	return event->traffic == TRAFFIC_WRITE || completes_on_delivery(rx->endpoint);
}

enum size_class msg_size_class(const struct pending_msg *msg);

/* The latest time at which the message can have been delivered, or DELIVERY_UNKNOWN. */
int64_t msg_delivered_by(const struct pending_msg *msg);

#endif /* MATCH_DELIVERY_H */
