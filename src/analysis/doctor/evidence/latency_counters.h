/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Takes the NICs' latencies from the completion times in one endpoint's counters. */

#ifndef DOCTOR_EVIDENCE_LATENCY_COUNTERS_H
#define DOCTOR_EVIDENCE_LATENCY_COUNTERS_H

#include "analysis/doctor/evidence/latency_stats.h"
#include "model/counters/samples.h"

/* `rows` starts empty, and belongs to one endpoint. `traffic` is of a row by size or by peer. */
void latency_counters_add(struct hash_table *rows, const struct traffic_delta *traffic,
			  bool is_by_size);

/* Adds the rows to `table`, which is that of latency_stats.h, and empties `rows`. */
void latency_counters_finish(struct hash_table *rows, const struct endpoint *endpoint,
			     struct hash_table *table);

#endif /* DOCTOR_EVIDENCE_LATENCY_COUNTERS_H */
