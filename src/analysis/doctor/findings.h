/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Collects the examinations' findings, keeps the best example of each, and puts them in order. */

#ifndef DOCTOR_FINDINGS_H
#define DOCTOR_FINDINGS_H

#include "analysis/doctor/rank_state.h"

/*
 * Returns the finding that is to tell of this case, for the caller to write its sentences; or NULL
 * if one of the same symptom tells of a better example, or the other evidence does.
 */
struct finding *finding_add(struct doctor *doctor, const struct finding *draft);

/* Lists one more process among those that have the draft's symptom, which has been added. */
void finding_cover(struct doctor *doctor, const struct finding *draft,
		   const struct process *process);

/* 0 for a note, 1 for a problem, and 2 where work is stuck or has failed. */
static inline int finding_gravity(const struct finding *finding)
{
	return finding->is_fatal ? 2 : finding->is_problem;
}

#define GRAVITIES 3

void findings_finish(struct doctor *doctor);

static inline bool is_share(const struct doctor *doctor, int64_t cost, int64_t divisor)
{
	return cost >= BRIEF_NS / divisor &&
	       cost >= doctor->diagnosis->duration / 100 * SHARE_PERCENT / divisor;
}

static inline bool is_substantial(const struct doctor *doctor, int64_t cost)
{
	return is_share(doctor, cost, 1);
}

static inline bool is_noteworthy(const struct doctor *doctor, int64_t cost)
{
	return is_share(doctor, cost, 10);
}

#endif /* DOCTOR_FINDINGS_H */
