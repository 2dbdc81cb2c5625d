/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* How long the ranks usually pause and wait. model/sink/activity.h defines both. */

#ifndef DOCTOR_STATE_PAUSES_H
#define DOCTOR_STATE_PAUSES_H

#include "analysis/doctor/state/rank_state.h"

void pause_norm_derive(struct job_state *state);

/* Whether the rank makes about as many calls as most do. */
static inline bool is_within_norm(const struct rank_state *rank, const struct pause_norm *norm)
{
	int64_t calls = rank->activity->calls;

	return calls >= REPEATS && calls * FACTOR >= norm->calls && calls <= norm->calls * FACTOR;
}

/* If short pauses are rare, the scheduler has probably caused them. */
static inline bool pauses_regularly(const struct rank_state *rank)
{
	const struct activity *activity = rank->activity;

	return activity->pauses >= REPEATS &&
	       activity->pauses * RARE * MAX(activity->peers, 1) >= activity->calls;
}

/* Leaves out the longest wait, since any rank may wait long once, as for the others to start. */
static inline int64_t usual_wait_ns(const struct rank_state *rank)
{
	return rank->activity->waited_ns - rank->activity->longest_wait;
}

#endif /* DOCTOR_STATE_PAUSES_H */
