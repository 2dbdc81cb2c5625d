/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Prints a job's report: on one screen, as JSON, or just its groups as CSV. */

#ifndef OUTPUT_OVERVIEW_H
#define OUTPUT_OVERVIEW_H

#include "analysis/report.h"
#include "analysis/totals.h"
#include "output/table.h"

/* What the two forms share. */
struct overview {
	const struct model *model;
	struct report *report;
	/* NULL unless the trace has counters. */
	const struct totals *totals;
	/* All messages as one group; the groups to show, and at most how many for people. */
	struct group all;
	struct groups *groups;
	size_t limit;
	struct names caveats;
	/* The rises of each counter over all NICs, or -1. */
	int64_t counters[HW_COUNTERS];
};

void overview_print(const struct model *model, struct report *report, const struct totals *totals,
		    enum format format, size_t limit);

void overview_as_text(struct overview *overview);
void overview_as_json(struct overview *overview);

#endif /* OUTPUT_OVERVIEW_H */
