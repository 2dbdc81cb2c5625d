/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Gathers evidence from the model's operations, messages, regions and incidents. */

#ifndef DOCTOR_EVIDENCE_FROM_EVENTS_H
#define DOCTOR_EVIDENCE_FROM_EVENTS_H

#include "analysis/doctor/evidence/evidence.h"

/* Collective. Returns this rank's part of the evidence. `others` may be NULL. */
struct evidence *evidence_from_events(struct model *model, const struct sink_list *others);

#endif /* DOCTOR_EVIDENCE_FROM_EVENTS_H */
