/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * For `latency`: measures the time from one kind of event to another that has the same key.
 *
 * pairing.c pairs the events, and keeps those that await their partner in pending_events.c. Under
 * efa-trace-mpi, pairing_exchange.c first brings all events of one key to one rank.
 */

#ifndef ANALYSIS_LATENCY_H
#define ANALYSIS_LATENCY_H

#include "analysis/latency_types.h"

/* It is collective, and the root gets the result. */
void latency_measure(struct latency *latency, struct ctf_reading *reading,
		     const struct latency_query *query);
void latency_free(struct latency *latency);

#endif /* ANALYSIS_LATENCY_H */
