/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A finding: one thing that is wrong with a job, with all the processes that it applies to. */

#ifndef DOCTOR_RULES_FINDING_H
#define DOCTOR_RULES_FINDING_H

#include "analysis/doctor/state/cause.h"
#include "base/buffer.h"
#include "model/topology/job.h"

struct finding_kind {
	/* A released name. */
	const char *name;
	/* One sentence, for the manual. */
	const char *description;
};

/* A finding of an earlier stage can cause one of a later stage, and so is shown before it. */
enum finding_stage {
	/* Only in a draft: the stage in the rule's row of the table. */
	STAGE_OF_RULE,
	STAGE_TRACE,
	STAGE_SETUP,
	STAGE_CRASH,
	STAGE_NETWORK,
	STAGE_ERROR,
	STAGE_BATCH,
	STAGE_MISMATCH,
	/* A rank left in good order, or because of an error that is reported too. */
	STAGE_EXIT,
	/* A rank does not poll for an operation of its own. */
	STAGE_NOT_POLLING_FOR_SELF,
	STAGE_BUFFERS,
	STAGE_QUEUE,
	/* A rank does not poll for the operations of its peers. */
	STAGE_NOT_POLLING_FOR_OTHERS,
	STAGE_DEADLOCK,
	STAGE_STRAGGLER,
	STAGE_LATENESS,
	STAGE_WAIT,
	/* An operation failed because its peer had left. */
	STAGE_ERROR_AFTER_EXIT,
	/* What the application did follows from another finding. */
	STAGE_SYMPTOM,
	/* What the NIC did follows from another finding, or is harmless. */
	STAGE_SIDE_EFFECT,
};

#define NO_COST (-1)

struct finding {
	/* A rule sets the members from here to `explains_process` in its draft. */

	/* Drafts of one kind and severity are merged into one finding if they agree in this. */
	unsigned int variant;
	enum finding_stage stage;
	enum fault_cause cause;
	bool is_problem;
	/* Work is stuck or has failed. This implies `is_problem`. */
	bool is_fatal;
	/* It follows from a comparison or from the absence of events, and was not measured. */
	bool is_inferred;
	/* The process that the finding is about, or NULL. */
	const struct process *process;
	/* The other side, or NULL. */
	const struct process *peer;
	/* Where the chain of waiting ends, or NULL. */
	const struct process *root;
	/* These default to the host of `process`, and to its NIC if it has only one. */
	const struct host *host;
	const char *nic;
	/* When it began or was worst, or NO_TIME. */
	int64_t time;
	/* The time that was lost, or NO_COST. */
	int64_t cost;
	/* Of merged drafts, the example is the first by stage, then highest priority, then cost. */
	int64_t priority;
	/* The finding says why `process` holds others up, so later rules need not say so again. */
	bool explains_process;

	/* findings_add() sets these. */
	const struct finding_kind *kind;
	/* The row of the table that gave the example. */
	const struct doctor_rule *rule;
	/* The processes of all merged drafts, in the order of process_compare(). */
	const struct process **processes;
	size_t process_count;

	/* The rule then writes these. Any text of the trace in them has yet to be escaped. */
	struct buffer summary, evidence;
	/* In lower case, and without a full stop. */
	struct buffer advice;
	/* Where the rank is at fault, such as "MPI_Barrier" and "heat.c:42". Either may be NULL. */
	const char *call, *site;
	/* The rule has chosen those two. */
	bool has_place;
	/* The sub-command that shows the detail, and its arguments after the trace, for a shell. */
	const char *command;
	struct buffer arguments;
};

enum finding_severity {
	SEVERITY_NOTE,
	/* A problem that only cost time. */
	SEVERITY_SLOW,
	SEVERITY_FATAL,
};

static inline enum finding_severity finding_severity(const struct finding *finding)
{
	if (finding->is_fatal)
		return SEVERITY_FATAL;
	return finding->is_problem ? SEVERITY_SLOW : SEVERITY_NOTE;
}

static inline void finding_free_text(struct finding *finding)
{
	buffer_free(&finding->summary);
	buffer_free(&finding->evidence);
	buffer_free(&finding->advice);
	buffer_free(&finding->arguments);
}

#endif /* DOCTOR_RULES_FINDING_H */
