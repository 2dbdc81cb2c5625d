/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Where each rank stood when the trace last knew of it: running or gone, and polling or not. */

#ifndef DOCTOR_STATE_FINAL_STATE_H
#define DOCTOR_STATE_FINAL_STATE_H

#include "analysis/doctor/state/rank_state.h"

/* Also sets `stuck_ns` and `first_dead` in `state`. */
void final_state_derive(struct job_state *state);

/* Whether `other` ran on after `gone` had left, instead of being ended together with it. */
bool has_outlived(const struct job_state *state, const struct rank_state *other,
		  const struct rank_state *gone);

#endif /* DOCTOR_STATE_FINAL_STATE_H */
