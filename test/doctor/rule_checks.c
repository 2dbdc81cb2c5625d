/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The main program of the rules' unit tests. */

#include "config.h"

#include "../unit.h"

#include "rule_checks.h"

static struct {
	rule_fn *run;
	const char *name;
	bool has_fired, has_missed;
} tested[] = {
#define RULE(kind, stage, function, ...) { .run = (function), .name = #function },
#include "analysis/doctor/rules/table.h"
#undef RULE
};

struct diagnosis diagnosis;

void diagnose(void)
{
	diagnosis_free(&diagnosis);
	doctor_diagnose(&diagnosis, fake.evidence);
}

struct finding *finding_of(rule_fn *rule)
{
	struct finding *found = NULL;

	diagnose();
	for_each(finding, diagnosis.findings, diagnosis.count)
		if (!found && (*finding)->rule->run == rule)
			found = *finding;
	for_each(each, tested, COUNT_OF(tested)) {
		each->has_fired |= each->run == rule && found;
		each->has_missed |= each->run == rule && !found;
	}
	return found;
}

struct finding *expect(rule_fn *rule, const char *kind, int rank, enum finding_severity severity)
{
	static const struct finding_kind no_kind = { .name = "no finding" };
	static struct finding none = { .kind = &no_kind };
	struct finding *finding = finding_of(rule) ?: &none;

	assert_string_equal(finding->kind->name, kind);
	assert_int_equal(finding->process ? finding->process->rank : NO_RANK, rank);
	assert_int_equal(finding_severity(finding), severity);
	assert_true(finding->summary.len && finding->evidence.len && finding->advice.len);
	assert_non_null(finding->command);
	return finding;
}

TEST(every_rule_has_both_cases)
{
	for_each(rule, tested, COUNT_OF(tested))
		if (!rule->has_fired || !rule->has_missed)
			fail_msg("%s() needs a case where it fires, and a near miss", rule->name);
}

static int free_all(__attribute__((unused)) void **state)
{
	diagnosis_free(&diagnosis);
	fake_job_free();
	return 0;
}

int main(void)
{
	const struct CMUnitTest last[] = { cmocka_unit_test(every_rule_has_both_cases) };
	int failures = test_operation_rules();

	failures += test_call_rules();
	return failures + cmocka_run_group_tests(last, NULL, free_all);
}
