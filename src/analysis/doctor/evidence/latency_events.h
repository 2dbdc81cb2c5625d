/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Takes the NICs' latencies from single operations and messages. */

#ifndef DOCTOR_EVIDENCE_LATENCY_EVENTS_H
#define DOCTOR_EVIDENCE_LATENCY_EVENTS_H

#include "analysis/doctor/evidence/evidence.h"

/* For an operation that has succeeded. `table` is that of latency_stats.h. */
void latency_events_add_op(struct hash_table *table, const struct evidence *evidence,
			   const struct op *op);

void latency_events_add_message(struct hash_table *table, const struct evidence *evidence,
				const struct message *message);

void latency_events_add_packet(struct hash_table *table, const struct packet_time *packet);

#endif /* DOCTOR_EVIDENCE_LATENCY_EVENTS_H */
