/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Gathers evidence from the samples of the endpoints' counters. */

#ifndef DOCTOR_EVIDENCE_FROM_COUNTERS_H
#define DOCTOR_EVIDENCE_FROM_COUNTERS_H

#include "analysis/doctor/evidence/evidence.h"

/* Collective. Returns this rank's part of the evidence. */
struct evidence *evidence_from_counters(struct model *model);

/*
 * Adds what even a trace of counters has as events: registrations, closed endpoints, and the
 * operations that a process left pending at its exit. Both arguments must have been reduced.
 */
void evidence_complete_counters(struct evidence *counters, const struct evidence *events);

#endif /* DOCTOR_EVIDENCE_FROM_COUNTERS_H */
