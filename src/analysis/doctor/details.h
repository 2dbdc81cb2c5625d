/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Gives a finding the command that shows its detail. */

#ifndef DOCTOR_DETAILS_H
#define DOCTOR_DETAILS_H

#include "analysis/doctor/rank_state.h"

/* `condition` may be NULL, and so may `process` here and in the next two. */
void detail_query(struct finding *finding, const char *select, const char *condition,
		  const struct process *process);
void detail_pending(struct finding *finding, const struct process *process);
void detail_want(struct finding *finding, const struct wait_edge *want,
		 const struct process *process);
/* `side` is "src" or "dst". */
void detail_messages(struct finding *finding, const char *side, const struct process *process,
		     const char *sort);
/* Dumps `event`, or `counted` if the finding rests on counters. */
void detail_events(struct finding *finding, const char *event, const char *counted);
void detail_command(struct finding *finding, const char *command, const char *arguments);

#endif /* DOCTOR_DETAILS_H */
