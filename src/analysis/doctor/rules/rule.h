/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A rule is a function that reads the job's state and reports one kind of finding. It changes
 * nothing else. table.h lists the rules, findings.h takes their reports, and phrases.h and detail.h
 * help to write the text. Apart from ordering.c, each other file here has one rule or a few related
 * ones.
 */

#ifndef DOCTOR_RULES_RULE_H
#define DOCTOR_RULES_RULE_H

#include "analysis/doctor/rules/finding.h"
#include "analysis/doctor/state/rank_state.h"

/* What a rule is given. */
struct rule_ctx {
	/* The rule that is running. */
	const struct doctor_rule *rule;
	const struct job *job;
	const struct evidence *evidence;
	const struct job_state *state;
	/* The same as in `state`, but const. */
	const struct rank_state *ranks;
	size_t rank_count;
	/* The job's time, against which costs are judged. */
	int64_t duration;
	/* Only for the functions of findings.h. */
	struct finding_list *findings;
};

/* A row of table.h. */
struct doctor_rule {
	const struct finding_kind *kind;
	/* The stage of the rule's findings, unless a draft has its own. */
	enum finding_stage stage;
	void (*run)(const struct rule_ctx *ctx);
	/* The kinds of evidence without which the rule is skipped. */
	unsigned int needs;
	/* Further kinds, without which the rule runs but finds less. */
	unsigned int uses;
	/* It explains a hang by operations, and is skipped if the MPI calls explain it. */
	bool yields_to_calls;
};

/* Defines NAME_kind. The manual's list of findings is generated from the uses of this macro. */
#define FINDING_KIND(name, description) \
	const struct finding_kind name##_kind = { #name, description }

/* Declares each rule's kind and function. */
#define RULE(kind, stage, function, ...)              \
	extern const struct finding_kind kind##_kind; \
	void function(const struct rule_ctx *ctx);
#include "analysis/doctor/rules/table.h"
#undef RULE

static inline bool exceeds_share(const struct rule_ctx *ctx, int64_t cost, int64_t divisor)
{
	return cost >= BRIEF_NS / divisor && cost >= ctx->duration / 100 * SHARE_PERCENT / divisor;
}

/* Whether this much lost time is a problem. */
static inline bool is_substantial(const struct rule_ctx *ctx, int64_t cost)
{
	return exceeds_share(ctx, cost, 1);
}

/* Whether this much lost time is worth a note. */
static inline bool is_noteworthy(const struct rule_ctx *ctx, int64_t cost)
{
	return exceeds_share(ctx, cost, 10);
}

/* Keeps an estimate within the job's time. Damaged counters can make an estimate negative. */
static inline int64_t clamp_cost(const struct rule_ctx *ctx, double estimate)
{
	return (int64_t)MAX(0, MIN(estimate, (double)ctx->duration));
}

#endif /* DOCTOR_RULES_RULE_H */
