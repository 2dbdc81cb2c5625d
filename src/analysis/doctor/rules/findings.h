/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Collects the rules' findings, and answers a rule's questions about those found so far. */

#ifndef DOCTOR_RULES_FINDINGS_H
#define DOCTOR_RULES_FINDINGS_H

#include "analysis/doctor/rules/rule.h"

/* Set `arena`, which gets the findings, and zero the rest. */
struct finding_list {
	struct arena *arena;
	struct finding **each;
	size_t count;
	/* So many of `each` come from earlier evidence. */
	size_t earlier_count;
	/* The set of (process.number, kind) of this evidence's drafts, even the merged ones. */
	struct hash_table reported;
};

/*
 * Reports one instance of the running rule's kind. Returns the finding, for the rule to write its
 * text, if the draft has become the finding's example. Returns NULL if there is a better example,
 * or if earlier evidence has given a finding of this kind that is at least as severe.
 */
struct finding *findings_add(const struct rule_ctx *ctx, const struct finding *draft);

/* Lists one more process in the finding that `draft` has been added to. */
void findings_add_process(const struct rule_ctx *ctx, const struct finding *draft,
			  const struct process *process);

/* Whether a draft of this kind has been about the rank. */
bool findings_name_rank(const struct rule_ctx *ctx, const struct finding_kind *kind,
			const struct rank_state *rank);

/* Whether it is known why the rank holds others up: by its `stop_cause`, or by a draft. */
bool findings_explain_rank(const struct rule_ctx *ctx, const struct rank_state *rank);

/* Whether any finding so far is of stuck or failed work. */
bool findings_have_fatal(const struct rule_ctx *ctx);

/* Call it when all rules have run on one struct evidence. */
void findings_end_evidence(struct finding_list *list);

/*
 * Sorts each finding's processes, and capitalises its sentences. It also copies `nic`, which may
 * point into the evidence, so call it before that is freed.
 */
void findings_finish(struct finding_list *list);

#endif /* DOCTOR_RULES_FINDINGS_H */
