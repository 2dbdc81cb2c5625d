/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Compares how long one endpoint's receives took from each of its senders. */

#ifndef DOCTOR_EVIDENCE_SENDERS_H
#define DOCTOR_EVIDENCE_SENDERS_H

#include "analysis/doctor/evidence/evidence.h"
#include "base/histogram.h"

/* `senders` starts empty, and belongs to one receiving endpoint. `sender` may be NULL. */
void senders_add(struct hash_table *senders, const struct process *sender,
		 const struct histogram *durations);

/* Adds the totals to `times`, records PAIR_FREQUENT_SENDER in `pairs`, and empties `senders`. */
void senders_compare(struct hash_table *senders, struct recv_times *times,
		     struct hash_table *pairs);

#endif /* DOCTOR_EVIDENCE_SENDERS_H */
