/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What changed between the messages of two runs, or between their counted operations. */

#ifndef ANALYSIS_DIFF_H
#define ANALYSIS_DIFF_H

#include "analysis/report.h"
#include "analysis/totals.h"

/* With fewer messages in either run, their spread is not known. */
#define DIFF_COUNT_MIN 10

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

struct diff_row {
	/* The largest size of the group. */
	uint64_t size;
	/* PHASES stands for the whole latency. */
	unsigned int protocol, phase;
	uint64_t counts[2];
	int64_t medians[2];
	/* The steadier run's range from the 25th to the 75th percentile, and the uncertainty of
	 * both medians. */
	int64_t spread;
	enum verdict verdict;
	/* Of counters, it is of this kind's time from call to completion. */
	uint8_t kind;
	/* It is slower by more than the gate allows. */
	bool regresses;
};

struct diff {
	struct arena arena;
	/* It is of counters, and not of messages. */
	bool from_counters;
	/* All messages; and then each size, with each of its protocols if it has several. Phases
	 * follow their latency. */
	struct diff_row *each;
	size_t count;
	/* Of each run: operations that failed or, but for receives, never ended; messages; unjoined
	 * sends. */
	uint64_t broken[2], messages[2], unjoined[2];
	/* Sizes that the gate compared, that regressed, and that A had enough of but B did not. */
	uint64_t gated, regressions, missing;
};

void diff_make(struct diff *diff, struct report reports[2]);

/* For each kind, all its operations and then each size. The totals are by size and protocol. */
void diff_make_from_counters(struct diff *diff, const struct totals totals[2]);

/* Finds the sizes whose latency rose by more than `percent`. */
void diff_apply_gate(struct diff *diff, double percent);

/* NAN where either run has none, or the first takes no time. */
double diff_row_percent(const struct diff_row *row);

#endif /* ANALYSIS_DIFF_H */
