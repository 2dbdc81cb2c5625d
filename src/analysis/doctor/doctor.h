/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Names the causes of a job's hang or slowness. */

#ifndef DOCTOR_DOCTOR_H
#define DOCTOR_DOCTOR_H

#include "model/pipeline/model.h"
#include "model/runtime/describe.h"

enum finding_kind {
	UNFINISHED_OP,
	UNMATCHED_MESSAGE,
	DEADLOCK,
	RANK_EXITED,
	LATE_RECEIVER,
	LATE_SENDER,
	STRAGGLER,
	NO_PROGRESS,
	OPEN_BATCH,
	PEER_UNREACHABLE,
	PEER_LOST,
	COMPLETION_ERROR,
	BACKPRESSURE,
	RNR_STORM,
	UNEXPECTED_FLOOD,
	RETRANSMITS,
	SETUP_FAILED,
	NOT_EFA,
	REGISTRATION_CHURN,
	NIC_IMBALANCE,
	INCOMPLETE_TRACE,
	FINDING_KINDS,
};

enum finding_cause {
	CAUSE_UNKNOWN,
	CAUSE_APPLICATION,
	CAUSE_NETWORK,
	/* The machine's limits, or how the job was launched. */
	CAUSE_ENVIRONMENT,
	CAUSES,
};

/* CAUSE_UNKNOWN has no name. */
extern const char *const finding_names[FINDING_KINDS], *const cause_names[CAUSES];

/* What is earlier here can bring about what is later. */
enum finding_stage {
	STAGE_TRACE,
	STAGE_SETUP,
	STAGE_CRASH,
	STAGE_NETWORK,
	STAGE_ERROR,
	STAGE_BATCH,
	STAGE_MISMATCH,
	STAGE_EXIT,
	/* It does not poll for work of its own. */
	STAGE_NEGLECT,
	STAGE_BUFFERS,
	STAGE_QUEUE,
	/* It does not poll for that of others. */
	STAGE_ABSENCE,
	STAGE_CIRCLE,
	STAGE_STRAGGLER,
	STAGE_LATENESS,
	STAGE_WAIT,
	STAGE_SYMPTOM,
};

#define NO_COST (-1)

struct finding {
	enum finding_kind kind;
	/* Of one kind, those that agree in this and in severity are one finding. */
	unsigned int symptom;
	enum finding_stage stage;
	enum finding_cause blame;
	/* With `is_fatal`, work is stuck or has failed, and that is always a problem. */
	bool is_problem, is_fatal, is_inferred;
	/* It rests on counters. */
	bool is_counted;
	/* The one that it tells of; the other side; where its chain of waiting ends. Or NULL. */
	const struct process *process, *peer, *origin;
	/* If they are not set, these are the process's own. */
	const struct host *host;
	const char *nic;
	/* When it began or was worst, or NO_TIME. */
	int64_t time;
	int64_t cost;
	/* Of those that are one finding, the highest is told of, and then the costliest. */
	int64_t interest;

	/* All that have the symptom, in order. */
	const struct process **processes;
	size_t process_count;
	/* Sentences. Any text of the trace in them has yet to be escaped. */
	struct buffer summary, evidence;
	const char *advice;
	/* The sub-command that shows the detail, and what follows the trace, for a shell. */
	const char *command;
	struct buffer arguments;
};

struct diagnosis {
	/* The worst first. */
	struct finding **findings;
	size_t count;
	/* The job's time: from its first call to its last, or to the end of a wait. */
	int64_t duration;
	/* What could not be looked for, in words. */
	struct names unchecked;
	struct arena arena;
};

void doctor_examine(struct diagnosis *diagnosis, struct model *model,
		    const struct sink_list *others);
void diagnosis_free(struct diagnosis *diagnosis);

#endif /* DOCTOR_DOCTOR_H */
