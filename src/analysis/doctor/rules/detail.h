/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Each function gives a finding the efa-trace command that shows its detail. */

#ifndef DOCTOR_RULES_DETAIL_H
#define DOCTOR_RULES_DETAIL_H

#include "analysis/doctor/rules/rule.h"

void detail_command(struct finding *finding, const char *command, const char *arguments);

/* A query of SELECT `select`. Unless NULL, `condition` and `process` each restrict the rows. */
void detail_query(struct finding *finding, const char *select, const char *condition,
		  const struct process *process);

/* The messages whose `side`, "src" or "dst", is the process. `sort` may be NULL. */
void detail_messages(struct finding *finding, const char *side, const struct process *process,
		     const char *sort);

/* The waits that the process has caused, summed up by rank. */
void detail_waits(struct finding *finding, const struct process *process);

/* The totals of the process's MPI calls, or those of all processes if that is NULL. */
void detail_sites(struct finding *finding, const struct process *process);

/* The rest choose a command that works on the evidence at hand. */

/* A dump of `event`, or of `total` if the evidence has only totals. Leave out the "efa:". */
void detail_events(const struct rule_ctx *ctx, struct finding *finding, const char *event,
		   const char *total);

/* The pending operations or the open waits of the process, or of all processes if that is NULL. */
void detail_pending(const struct rule_ctx *ctx, struct finding *finding,
		    const struct process *process);

/* The pending operations of all processes, and the exits where the same command can show them. */
void detail_pending_and_exits(const struct rule_ctx *ctx, struct finding *finding);

/* The process's operations that had FI_MORE. */
void detail_batches(const struct rule_ctx *ctx, struct finding *finding,
		    const struct process *process);

/* Like detail_pending(), but the peeks if the edge is a loop of peeks. */
void detail_wait(const struct rule_ctx *ctx, struct finding *finding, const struct wait_edge *edge,
		 const struct process *process);

/* The failed operations or packets of `failures`. */
void detail_failures(const struct rule_ctx *ctx, struct finding *finding,
		     const struct pair_stats *failures);

#endif /* DOCTOR_RULES_DETAIL_H */
