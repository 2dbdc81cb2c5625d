/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The doctor names the causes of a job's hang or slowness. It works in three steps, with one
 * directory for each:
 *
 *   evidence/  gathers sums and unfinished work from the trace's events or counters;
 *   state/     derives each rank's final state, the wait-for graph and the unreceived messages;
 *   rules/     turns that state into findings. rules/table.h lists the rules.
 */

#ifndef DOCTOR_DOCTOR_H
#define DOCTOR_DOCTOR_H

#include "analysis/doctor/evidence/evidence.h"
#include "analysis/doctor/rank_groups.h"
#include "analysis/doctor/rules/finding.h"

struct diagnosis {
	/* The worst first. */
	struct finding **findings;
	size_t count;
	/* If work is stuck: the ranks by where they are, the smallest group last. */
	struct rank_group *groups;
	size_t group_count;
	/* The job's time: from its first call to its last, or to the end of a wait. */
	int64_t duration;
	/* What the rules could not look for, in words. */
	struct names unchecked;
	struct arena arena;
};

/* The name of every kind of finding. A kind with several rules is there several times. */
extern const char *const finding_kind_names[];
extern const size_t finding_kind_name_count;

/* By enum fault_cause. CAUSE_UNKNOWN has no name. */
extern const char *const cause_names[CAUSES];

/*
 * Reads the trace, and diagnoses it. It is collective, and only the root gets findings. `others` is
 * NULL, or has further sinks that share the pass over the events.
 */
void doctor_examine(struct diagnosis *diagnosis, struct model *model,
		    const struct sink_list *others);

/* The part of doctor_examine() that follows the gathering of the evidence. */
void doctor_diagnose(struct diagnosis *diagnosis, const struct evidence *evidence);

void diagnosis_free(struct diagnosis *diagnosis);

#endif /* DOCTOR_DOCTOR_H */
