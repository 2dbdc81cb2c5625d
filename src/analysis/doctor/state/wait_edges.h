/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What each rank still had pending at its end, from whom, and whether it was waiting for that. */

#ifndef DOCTOR_STATE_WAIT_EDGES_H
#define DOCTOR_STATE_WAIT_EDGES_H

#include "analysis/doctor/state/rank_state.h"

/* A rank that is stuck in a spin on -FI_EAGAIN also becomes idle and polling here. */
void wait_edges_derive(struct job_state *state);

/* Whether the rank's PAIR_EAGAIN has a spin that never ended, and that has lasted long. */
bool is_stuck_spin(const struct job_state *state, const struct rank_state *rank,
		   const struct pair_stats *spins);

#endif /* DOCTOR_STATE_WAIT_EDGES_H */
