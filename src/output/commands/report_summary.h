/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What the text and the JSON of a report are made from. report.c fills it in. */

#ifndef COMMANDS_REPORT_SUMMARY_H
#define COMMANDS_REPORT_SUMMARY_H

#include "analysis/bandwidth.h"
#include "analysis/call_totals.h"
#include "analysis/report.h"
#include "analysis/totals.h"

struct report_summary {
	const struct model *model;
	struct report *report;
	/* NULL unless the trace has counters. */
	const struct totals *totals;
	/* NULL if --where has chosen among the messages. */
	const struct bandwidth *bandwidth;
	/* NULL then too, and if the trace has no totals of MPI calls. */
	const struct call_totals *calls;
	/* --by asks for those. */
	bool is_by_calls;
	/* All messages, as one group. */
	struct group all;
	/* The groups that --by asks for. */
	struct groups *groups;
	/* Text shows at most this many groups. */
	size_t limit;
	/* From omissions_list_all(). */
	struct names not_seen;
	/* How much each hardware counter rose on all NICs together, or -1 if it was not sampled. */
	int64_t counters[HW_COUNTERS];
};

#endif /* COMMANDS_REPORT_SUMMARY_H */
