/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Prints a job's report: on one screen, as JSON, or just its groups as CSV. */

#ifndef COMMANDS_REPORT_H
#define COMMANDS_REPORT_H

#include "analysis/report.h"
#include "analysis/totals.h"
#include "output/format/printer.h"

/* What the two forms share. */
struct report_summary {
	const struct model *model;
	struct report *report;
	/* NULL unless the trace has counters. */
	const struct totals *totals;
	/* All messages as one group; the groups to show, and at most how many for people. */
	struct group all;
	struct groups *groups;
	size_t limit;
	struct names not_seen;
	/* The rises of each counter over all NICs, or -1. */
	int64_t counters[HW_COUNTERS];
};

void report_print(const struct model *model, struct report *report, const struct totals *totals,
		  enum format format, size_t limit);

void report_print_text(struct report_summary *summary);
void report_print_json(struct report_summary *summary);

#endif /* COMMANDS_REPORT_H */
