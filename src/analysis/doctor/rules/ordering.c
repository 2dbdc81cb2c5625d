/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Findings go by severity. Problems of lost time then go by cost, and all others by stage. */

#include "config.h"

#include "analysis/doctor/rules/ordering.h"

#include "analysis/doctor/rules/rule.h"

static bool can_cause(const struct finding *a, const struct finding *b)
{
	return a->stage != b->stage ? a->stage < b->stage : a->rule < b->rule;
}

static bool is_worse(const struct finding *a, const struct finding *b)
{
	if (finding_severity(a) != finding_severity(b))
		return finding_severity(a) > finding_severity(b);
	/* The casts make NO_COST the highest cost, since a cost that is not known may be any. */
	if (finding_severity(a) == SEVERITY_SLOW)
		return (uint64_t)a->cost > (uint64_t)b->cost;
	return can_cause(a, b);
}

/* A cause of lost time goes before a symptom that cost up to FACTOR times as much. */
static bool explains(const struct finding *a, const struct finding *b)
{
	return finding_severity(a) == SEVERITY_SLOW && finding_severity(b) == SEVERITY_SLOW &&
	       can_cause(a, b) && a->cost >= b->cost / FACTOR;
}

/* An insertion sort. qsort() needs a total order, and explains() is not one. */
static void move_up(struct finding **findings, size_t count,
		    bool (*goes_before)(const struct finding *, const struct finding *))
{
	for (size_t i = 1; i < count; i++) {
		struct finding *finding = findings[i];
		size_t at = i;

		for (; at && goes_before(finding, findings[at - 1]); at--)
			findings[at] = findings[at - 1];
		findings[at] = finding;
	}
}

void findings_sort(struct finding **findings, size_t count)
{
	move_up(findings, count, is_worse);
	move_up(findings, count, explains);
}
