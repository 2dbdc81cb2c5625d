/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* However large the job, there is only one finding for each kind, variant and severity. */

#include "config.h"

#include "analysis/doctor/rules/findings.h"

/* Further variants of one kind, such as ever new error codes, go into its latest finding. */
#define VARIANTS_MAX 8

/* In finding_list.reported, it takes the place of a kind for a draft with `explains_process`. */
#define EXPLAINED 0

/* Returns the finding that the draft belongs to, or NULL if it needs a new one. */
static struct finding *find_alike(const struct rule_ctx *ctx, const struct finding *draft)
{
	struct finding *latest = NULL;
	unsigned int variants = 0;

	for_each(each, ctx->findings->each, ctx->findings->count) {
		struct finding *finding = *each;

		if (finding->kind != ctx->rule->kind ||
		    finding_severity(finding) != finding_severity(draft))
			continue;
		if (finding->variant == draft->variant)
			return finding;
		latest = finding;
		variants++;
	}
	return variants < VARIANTS_MAX ? NULL : latest;
}

static bool is_known_from_earlier_evidence(const struct rule_ctx *ctx, const struct finding *draft)
{
	for_each(finding, ctx->findings->each, ctx->findings->earlier_count)
		if ((*finding)->kind == ctx->rule->kind &&
		    finding_severity(*finding) >= finding_severity(draft))
			return true;
	return false;
}

static enum finding_stage stage_of(const struct rule_ctx *ctx, const struct finding *draft)
{
	return draft->stage == STAGE_OF_RULE ? ctx->rule->stage : draft->stage;
}

static bool is_better_example(const struct rule_ctx *ctx, const struct finding *draft,
			      const struct finding *finding)
{
	if (stage_of(ctx, draft) != finding->stage)
		return stage_of(ctx, draft) < finding->stage;
	if (draft->priority != finding->priority)
		return draft->priority > finding->priority;
	return draft->cost > finding->cost;
}

/* Returns NULL if the rank uses no NIC, or several. */
static const char *only_nic(const struct rank_state *rank)
{
	const char *only = NULL;

	for_each(endpoint, rank->endpoints, rank->endpoint_count) {
		const char *nic = (*endpoint)->domain->nic;

		if (!*nic)
			continue;
		if (only && strcmp(only, nic) != 0)
			return NULL;
		only = nic;
	}
	return only;
}

static void set_example(const struct rule_ctx *ctx, struct finding *finding,
			const struct finding *draft)
{
	const struct rank_state *rank = rank_of(ctx->state, draft->process);
	struct finding old = *finding;

	*finding = *draft;
	finding->kind = ctx->rule->kind;
	finding->rule = ctx->rule;
	finding->stage = stage_of(ctx, draft);
	finding->is_problem |= draft->is_fatal;
	finding->processes = old.processes;
	finding->process_count = old.process_count;
	finding_free_text(&old);
	if (draft->process && !draft->host)
		finding->host = draft->process->host;
	if (rank && !draft->nic)
		finding->nic = only_nic(rank);
	/* Time that a process loses at several endpoints at once has been counted at each. */
	if (!draft->is_fatal)
		finding->cost = MIN(finding->cost, ctx->duration);
}

static void remember_process(const struct rule_ctx *ctx, const struct finding *draft)
{
	struct finding_list *list = ctx->findings;

	if (!draft->process)
		return;
	hash_table_put(&list->reported, draft->process->number, (uintptr_t)ctx->rule->kind, list);
	if (draft->explains_process)
		hash_table_put(&list->reported, draft->process->number, EXPLAINED, list);
}

struct finding *findings_add(const struct rule_ctx *ctx, const struct finding *draft)
{
	struct finding_list *list = ctx->findings;
	struct finding *finding = find_alike(ctx, draft);
	bool is_example = !finding || is_better_example(ctx, draft, finding);

	remember_process(ctx, draft);
	if (is_known_from_earlier_evidence(ctx, draft))
		return NULL;
	if (!finding) {
		finding = arena_new(list->arena, struct finding);
		*arena_push(list->arena, list->each, list->count) = finding;
	}
	if (is_example)
		set_example(ctx, finding, draft);
	findings_add_process(ctx, draft, draft->process);
	return is_example ? finding : NULL;
}

void findings_add_process(const struct rule_ctx *ctx, const struct finding *draft,
			  const struct process *process)
{
	struct finding *finding = find_alike(ctx, draft);

	if (finding && process && !is_known_from_earlier_evidence(ctx, draft))
		*arena_push(ctx->findings->arena, finding->processes, finding->process_count) =
			process;
}

bool findings_name_rank(const struct rule_ctx *ctx, const struct finding_kind *kind,
			const struct rank_state *rank)
{
	return hash_table_get(&ctx->findings->reported, rank->process->number, (uintptr_t)kind);
}

bool findings_explain_rank(const struct rule_ctx *ctx, const struct rank_state *rank)
{
	return rank->stop_cause ||
	       hash_table_get(&ctx->findings->reported, rank->process->number, EXPLAINED);
}

bool findings_have_fatal(const struct rule_ctx *ctx)
{
	for_each(finding, ctx->findings->each, ctx->findings->count)
		if ((*finding)->is_fatal)
			return true;
	return false;
}

void findings_end_evidence(struct finding_list *list)
{
	list->earlier_count = list->count;
	hash_table_free(&list->reported, NULL);
}

static void sort_unique_processes(struct finding *finding)
{
	size_t count = 0;

	processes_sort(finding->processes, finding->process_count);
	for_each(process, finding->processes, finding->process_count)
		if (!count || *process != finding->processes[count - 1])
			finding->processes[count++] = *process;
	finding->process_count = count;
}

/* A sentence may begin with the name of a process, which is in lower case. */
static void capitalise(struct buffer *text)
{
	static const char *const names[] = { "rank ", "pid ", "a peer " };

	for (char *at = (char *)buffer_text(text); at;
	     at = strstr(at, ". ") ? strstr(at, ". ") + 2 : NULL)
		for_each(name, names, COUNT_OF(names))
			if (!strncmp(at, *name, strlen(*name)))
				*at += 'A' - 'a';
}

void findings_finish(struct finding_list *list)
{
	for_each(finding, list->each, list->count) {
		if ((*finding)->nic)
			(*finding)->nic = arena_strdup(list->arena, (*finding)->nic);
		sort_unique_processes(*finding);
		capitalise(&(*finding)->summary);
		capitalise(&(*finding)->evidence);
	}
}
