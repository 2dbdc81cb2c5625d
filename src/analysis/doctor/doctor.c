/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The pipeline: it gathers the evidence, derives the state, and runs the table of rules. */

#include "config.h"

#include "analysis/doctor/doctor.h"

#include "analysis/doctor/evidence/gather.h"
#include "analysis/doctor/rules/findings.h"
#include "analysis/doctor/rules/ordering.h"
#include "analysis/doctor/rules/places.h"
#include "analysis/doctor/state/derive.h"

static const struct doctor_rule rules[] = {
#define RULE(kind, stage, function, ...) { &kind##_kind, stage, function, __VA_ARGS__ },
#include "analysis/doctor/rules/table.h"
#undef RULE
};

const char *const finding_kind_names[] = {
#define RULE(kind, ...) #kind,
#include "analysis/doctor/rules/table.h"
#undef RULE
};

const size_t finding_kind_name_count = COUNT_OF(finding_kind_names);

const char *const cause_names[CAUSES] = {
	[CAUSE_APPLICATION] = "application",
	[CAUSE_NETWORK] = "network",
	[CAUSE_ENVIRONMENT] = "environment",
};

static void run_rules(struct diagnosis *diagnosis, struct finding_list *findings,
		      const struct evidence *evidence)
{
	struct job_state state;
	struct rule_ctx ctx;

	job_state_derive(&state, evidence);
	diagnosis->duration = MAX(diagnosis->duration, state.duration);
	ctx = (struct rule_ctx){
		.job = state.job,
		.evidence = evidence,
		.state = &state,
		.ranks = state.ranks,
		.rank_count = state.rank_count,
		.duration = diagnosis->duration,
		.findings = findings,
	};
	for_each(rule, rules, COUNT_OF(rules)) {
		ctx.rule = rule;
		if (!(rule->needs & ~evidence->kinds) &&
		    !(rule->yields_to_calls && state.do_calls_explain_hang))
			rule->run(&ctx);
	}
	if (evidence_has(evidence, EVIDENCE_FINAL_STATE) && findings_have_fatal(&ctx)) {
		findings_add_places(&ctx);
		diagnosis->groups =
			rank_groups_list(&state, &diagnosis->arena, &diagnosis->group_count);
	}
	findings_end_evidence(findings);
	job_state_free(&state);
}

static void list_unchecked(struct diagnosis *diagnosis, const struct evidence *evidence)
{
	unsigned int wanted = 0;

	for_each(rule, rules, COUNT_OF(rules))
		wanted |= rule->needs | rule->uses;
	evidence_kinds_list_missing(&evidence->model->job, evidence->kinds, wanted,
				    &diagnosis->unchecked);
}

void doctor_diagnose(struct diagnosis *diagnosis, const struct evidence *evidence)
{
	struct finding_list findings = { .arena = &diagnosis->arena };

	*diagnosis = (struct diagnosis){ 0 };
	for (const struct evidence *each = evidence; each; each = each->whole_run)
		run_rules(diagnosis, &findings, each);
	findings_finish(&findings);
	findings_sort(findings.each, findings.count);
	diagnosis->findings = findings.each;
	diagnosis->count = findings.count;
	list_unchecked(diagnosis, evidence);
}

void doctor_examine(struct diagnosis *diagnosis, struct model *model,
		    const struct sink_list *others)
{
	struct evidence *evidence = evidence_gather(model, others);

	if (evidence)
		doctor_diagnose(diagnosis, evidence);
	else
		*diagnosis = (struct diagnosis){ 0 };
	evidence_free(evidence);
}

void diagnosis_free(struct diagnosis *diagnosis)
{
	for_each(finding, diagnosis->findings, diagnosis->count)
		finding_free_text(*finding);
	names_free(&diagnosis->unchecked);
	arena_free(&diagnosis->arena);
}
