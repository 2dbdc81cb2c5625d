/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* There are few findings, however large the job: one for each kind, symptom and severity. */

#include "config.h"

#include "analysis/doctor/findings.h"

#include <stdlib.h>

/* Further symptoms of one kind, such as ever new error codes, go into its latest finding. */
#define SYMPTOMS_MAX 8

static struct finding *alike(const struct diagnosis *diagnosis, const struct finding *draft)
{
	struct finding *latest = NULL;
	unsigned int symptoms = 0;

	for_each(each, diagnosis->findings, diagnosis->count) {
		if ((*each)->kind != draft->kind || (*each)->is_fatal != draft->is_fatal ||
		    (*each)->is_problem != (draft->is_problem || draft->is_fatal))
			continue;
		if ((*each)->symptom == draft->symptom)
			return *each;
		latest = *each;
		symptoms++;
	}
	return symptoms < SYMPTOMS_MAX ? NULL : latest;
}

static bool is_better(const struct finding *a, const struct finding *b)
{
	if (a->stage != b->stage)
		return a->stage < b->stage;
	return a->interest != b->interest ? a->interest > b->interest : a->cost > b->cost;
}

void finding_cover(struct doctor *doctor, const struct finding *draft,
		   const struct process *process)
{
	struct finding *finding = alike(doctor->diagnosis, draft);

	if (process)
		*arena_push(&doctor->diagnosis->arena, finding->processes, finding->process_count) =
			process;
}

/* Returns NULL if it uses none, or several. */
static const char *only_card(const struct rank_state *subject)
{
	const char *card = NULL;

	for_each(endpoint, subject->endpoints, subject->endpoint_count) {
		const char *nic = (*endpoint)->domain->nic;

		if (card && *nic && strcmp(card, nic) != 0)
			return NULL;
		card = *nic ? nic : card;
	}
	return card;
}

static void adopt(struct doctor *doctor, struct finding *finding, const struct finding *draft)
{
	const struct rank_state *subject = subject_of(doctor, draft->process);
	struct finding old = *finding;

	*finding = *draft;
	finding->is_problem |= draft->is_fatal;
	finding->is_counted = doctor->is_counted;
	finding->processes = old.processes;
	finding->process_count = old.process_count;
	finding->summary = old.summary;
	finding->evidence = old.evidence;
	finding->arguments = old.arguments;
	finding->summary.len = finding->evidence.len = finding->arguments.len = 0;
	if (draft->process && !draft->host)
		finding->host = draft->process->host;
	if (subject && !finding->nic)
		finding->nic = only_card(subject);
	/* Time that a process loses at several endpoints at once is counted at each. */
	if (!draft->is_fatal)
		finding->cost = MIN(finding->cost, doctor->diagnosis->duration);
}

struct finding *finding_add(struct doctor *doctor, const struct finding *draft)
{
	struct diagnosis *diagnosis = doctor->diagnosis;
	struct finding *finding = alike(diagnosis, draft);
	bool is_told = !finding || is_better(draft, finding);

	if (finding_gravity(draft) < doctor->least_gravity[draft->kind])
		return NULL;
	if (!finding) {
		finding = arena_new(&diagnosis->arena, struct finding);
		*arena_push(&diagnosis->arena, diagnosis->findings, diagnosis->count) = finding;
	}
	if (is_told)
		adopt(doctor, finding, draft);
	finding_cover(doctor, draft, draft->process);
	return is_told ? finding : NULL;
}

static void list_once(struct finding *finding)
{
	size_t count = 0;

	if (!finding->process_count)
		return;
	processes_sort(finding->processes, finding->process_count);
	for_each(process, finding->processes, finding->process_count)
		if (!count || *process != finding->processes[count - 1])
			finding->processes[count++] = *process;
	finding->process_count = count;
}

static bool can_cause(const struct finding *a, const struct finding *b)
{
	return a->stage != b->stage ? a->stage < b->stage : a->kind < b->kind;
}

/* Problems of slowness go by their cost, and one whose cost is unknown may have any. */
static bool is_graver(const struct finding *a, const struct finding *b)
{
	if (finding_gravity(a) != finding_gravity(b))
		return finding_gravity(a) > finding_gravity(b);
	return finding_gravity(a) == 1 ? (uint64_t)a->cost > (uint64_t)b->cost : can_cause(a, b);
}

static bool explains(const struct finding *a, const struct finding *b)
{
	return finding_gravity(a) == 1 && finding_gravity(b) == 1 && can_cause(a, b) &&
	       a->cost >= b->cost / FACTOR;
}

/* qsort() would not do, since explains() is no order. */
static void move_up(struct diagnosis *diagnosis,
		    bool (*passes)(const struct finding *, const struct finding *))
{
	for (size_t i = 1; i < diagnosis->count; i++) {
		struct finding *finding = diagnosis->findings[i];
		size_t at = i;

		for (; at && passes(finding, diagnosis->findings[at - 1]); at--)
			diagnosis->findings[at] = diagnosis->findings[at - 1];
		diagnosis->findings[at] = finding;
	}
}

/* A sentence may begin with a process's name. */
static void capitalise(struct buffer *text)
{
	static const char *const words[] = { "rank ", "pid ", "a peer " };

	for (char *at = (char *)buffer_text(text); at;
	     at = strstr(at, ". ") ? strstr(at, ". ") + 2 : NULL)
		for_each(word, words, COUNT_OF(words))
			if (!strncmp(at, *word, strlen(*word)))
				*at += 'A' - 'a';
}

void findings_finish(struct doctor *doctor)
{
	struct diagnosis *diagnosis = doctor->diagnosis;

	for_each(finding, diagnosis->findings, diagnosis->count) {
		list_once(*finding);
		capitalise(&(*finding)->summary);
		capitalise(&(*finding)->evidence);
	}
	move_up(diagnosis, is_graver);
	move_up(diagnosis, explains);
}
