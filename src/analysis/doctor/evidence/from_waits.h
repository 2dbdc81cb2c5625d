/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Gathers evidence from the model's waits and flows. */

#ifndef DOCTOR_EVIDENCE_FROM_WAITS_H
#define DOCTOR_EVIDENCE_FROM_WAITS_H

#include "analysis/doctor/evidence/evidence.h"

/* Returns a sink that adds to `evidence`, in front of `others`. */
struct sink_list evidence_waits_sink(struct evidence *evidence, const struct sink_list *others);

#endif /* DOCTOR_EVIDENCE_FROM_WAITS_H */
