/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* For `diff`: compares the median latencies of two runs, from their messages or their counters. */

#ifndef ANALYSIS_DIFF_H
#define ANALYSIS_DIFF_H

#include "analysis/report.h"
#include "analysis/totals.h"

/* With fewer values than this in either run, the spread is not known. */
#define DIFF_COUNT_MIN 10

/* The values of diff_row.size and diff_row.protocol in a row that covers all of them. */
#define ALL_SIZES 0
#define ALL_PROTOCOLS PROTOCOLS

enum verdict {
	/* The medians differ by no more than the spread. */
	VERDICT_SAME,
	VERDICT_SLOWER,
	VERDICT_FASTER,
	VERDICT_TOO_FEW,
	VERDICT_ONLY_A,
	VERDICT_ONLY_B,
};

/* One comparison of two medians. Here and below, an array of two is by run. */
struct diff_row {
	/* The largest length in the group, or ALL_SIZES. */
	uint64_t size;
	/* An enum protocol, or ALL_PROTOCOLS. */
	unsigned int protocol;
	/* An enum phase, or PHASES for the whole latency. */
	unsigned int phase;
	uint64_t counts[2];
	/* In ns, or NO_TIME for a run that has no values. */
	int64_t medians[2];
	/* The smaller interquartile range, plus the uncertainty of both medians; or NO_TIME. */
	int64_t spread;
	enum verdict verdict;
	/* From counters: the kind of operation whose time from call to completion is compared. */
	uint8_t kind;
	/* The second run is slower by more than --fail-over allows. */
	bool regresses;
};

struct diff {
	struct arena arena;
	/* The rows compare counters, and not messages. */
	bool from_counters;
	/*
	 * All messages come first, and then each size. A size with several protocols is followed by
	 * each of them. Every row of latency is followed by the rows of its phases.
	 */
	struct diff_row *each;
	size_t count;
	/* The operations that failed, and those other than receives that never ended. */
	uint64_t broken[2];
	uint64_t messages[2];
	/* The sends that are part of no message. */
	uint64_t unjoined[2];

	/* diff_apply_gate() sets these. */

	/* How many rows it compared, and how many of those regressed. */
	uint64_t gated, regressions;
	/* How many sizes have enough values in the first run, but too few in the second. */
	uint64_t missing;
};

void diff_make(struct diff *diff, struct report reports[2]);

/*
 * Makes a row for each kind of operation, and for each of its sizes. The totals must be grouped by
 * BY_SIZE_AND_PROTOCOL.
 */
void diff_make_from_counters(struct diff *diff, const struct totals totals[2]);

/* For --fail-over: marks the rows whose latency rose by more than `percent`, and counts them. */
void diff_apply_gate(struct diff *diff, double percent);

/* Returns how much the median rose. That is NAN if either run has none, or if it rose from 0. */
double diff_row_percent(const struct diff_row *row);

#endif /* ANALYSIS_DIFF_H */
