/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Finds whom each rank's MPI call waits for. */

#ifndef DOCTOR_STATE_CALL_EDGES_H
#define DOCTOR_STATE_CALL_EDGES_H

#include "analysis/doctor/state/rank_state.h"

void call_edges_derive(struct job_state *state);

#endif /* DOCTOR_STATE_CALL_EDGES_H */
