/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Follows each chain of waiting to its root, and finds the cycles. */

#ifndef DOCTOR_STATE_WAIT_GRAPH_H
#define DOCTOR_STATE_WAIT_GRAPH_H

#include "analysis/doctor/state/rank_state.h"

/* Sets each rank's `chain`. It also guesses the peers of edges that name none. */
void wait_graph_derive(struct job_state *state);

#endif /* DOCTOR_STATE_WAIT_GRAPH_H */
