/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reads a trace, and decides whether its evidence comes from events, from counters or from both. */

#ifndef DOCTOR_EVIDENCE_GATHER_H
#define DOCTOR_EVIDENCE_GATHER_H

#include "analysis/doctor/evidence/evidence.h"

/*
 * Collective. Returns the evidence on the root, and NULL on the other ranks. `others` is NULL, or
 * has further sinks that share the pass over the events.
 */
struct evidence *evidence_gather(struct model *model, const struct sink_list *others);

#endif /* DOCTOR_EVIDENCE_GATHER_H */
