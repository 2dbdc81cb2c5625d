/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Collects findings, and words what several kinds have in common. */

#ifndef DOCTOR_FINDINGS_H
#define DOCTOR_FINDINGS_H

#include "analysis/doctor/case.h"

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

/* Each of these lasts until the end of the statement. */
struct phrase {
	char text[224];
};
struct phrase name_phrase(const struct doctor *doctor, const struct process *process);
struct phrase tag_phrase(const struct process *process, bool is_tagged, uint64_t tag);
struct phrase status_phrase(int32_t status);
struct phrase want_phrase(const struct doctor *doctor, const struct want *want);
struct phrase leaving_phrase(const struct subject *subject);
struct phrase state_phrase(const struct subject *subject);
struct phrase count_phrase(uint64_t count, const char *noun);

/* "rank 1"; "tag 42 from rank 0"; "is busy with other work"; "3 packets". */
#define NAME(process) name_phrase(doctor, process).text
#define WANT(want) want_phrase(doctor, want).text
#define STATE(subject) state_phrase(subject).text
#define COUNT(count, noun) count_phrase(count, noun).text
#define LONG(ns) duration_text(ns).text

#define ADVICE_FLOOD \
	"post the receives before the messages come, or have the sender wait for a go-ahead"
#define ADVICE_POLL "poll while computing, as with MPI_Test(), or give libfabric a progress thread"
#define ADVICE_LOOK_INSIDE "see where it is, with gdb -p or py-spy dump"

/* Each sets the command that shows the detail. `process` may be NULL for all. */
void detail_query(struct finding *finding, const char *select, const char *condition,
		  const struct process *process);
void detail_pending(struct finding *finding, const struct process *process);
void detail_want(struct finding *finding, const struct want *want, const struct process *process);
/* `side` is "src" or "dst". */
void detail_messages(struct finding *finding, const char *side, const struct process *process,
		     const char *sort);
/* Dumps `event`, or `counted` if the finding rests on counters. */
void detail_events(struct finding *finding, const char *event, const char *counted);
void detail_command(struct finding *finding, const char *command, const char *arguments);

#endif /* DOCTOR_FINDINGS_H */
