/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Derives the state of a job from its evidence. */

#ifndef DOCTOR_STATE_DERIVE_H
#define DOCTOR_STATE_DERIVE_H

#include "analysis/doctor/state/rank_state.h"

/* `evidence` must outlive `state`. */
void job_state_derive(struct job_state *state, const struct evidence *evidence);

void job_state_free(struct job_state *state);

#endif /* DOCTOR_STATE_DERIVE_H */
