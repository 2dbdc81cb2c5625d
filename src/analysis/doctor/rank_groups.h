/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Groups the ranks of a job that hangs by where they are. */

#ifndef DOCTOR_RANK_GROUPS_H
#define DOCTOR_RANK_GROUPS_H

#include "analysis/doctor/state/rank_state.h"

/* In the order of process_compare(). */
struct process_list {
	const struct process **each;
	size_t count;
};

/* Any text may be NULL. It comes from the trace, and has yet to be escaped. */
struct rank_group {
	struct process_list members;
	/* Those that any member waits for. */
	struct process_list awaited;
	/* Such as "MPI_Barrier", "main" and "heat.c:42". */
	const char *call, *function, *site;
	/* The innermost frames, such as "main, heat.c:42". */
	const char *frames;
};

/* Returns the groups, the largest first. There are none if the trace shows no rank's place. */
struct rank_group *rank_groups_list(const struct job_state *state, struct arena *arena,
				    size_t *count);

#endif /* DOCTOR_RANK_GROUPS_H */
