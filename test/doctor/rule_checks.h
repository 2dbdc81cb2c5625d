/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Runs the doctor on the fake job, and notes for each rule whether a test has seen it fire and
 * miss. */

#ifndef TEST_RULE_CHECKS_H
#define TEST_RULE_CHECKS_H

#include "analysis/doctor/doctor.h"
#include "analysis/doctor/rules/rule.h"
#include "fake_job.h"

#define NO_RANK (-1)

typedef void rule_fn(const struct rule_ctx *ctx);

extern struct diagnosis diagnosis;

/* Each of these diagnoses the job as it is now. */
void diagnose(void);
/* Returns the rule's worst finding, or NULL. */
struct finding *finding_of(rule_fn *rule);
struct finding *expect(rule_fn *rule, const char *kind, int rank, enum finding_severity severity);

#define expect_none(rule) assert_null(finding_of(rule))
#define assert_contains(buffer, part) assert_non_null(strstr(buffer_text(buffer), part))

/* The groups of tests. Each returns the number of its failures. */
int test_operation_rules(void);
int test_call_rules(void);

#endif /* TEST_RULE_CHECKS_H */
