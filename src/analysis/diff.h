/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What changed between the messages of two runs, or between their counted operations. */

#ifndef ANALYSIS_DIFF_H
#define ANALYSIS_DIFF_H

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

struct change {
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
	/* It is not of messages, but of this kind's time from call to completion. */
	bool is_counted;
	uint8_t kind;
};

struct diff {
	struct arena arena;
	/* All messages; and then each size, with each of its protocols if it has several. Phases
	 * follow their latency. */
	struct change *each;
	size_t count;
};

/* The groups are by size and protocol. */
void diff_make(struct diff *diff, struct groups *a, struct groups *b);

/* For each kind, all its operations and then each size. The totals are by size and protocol. */
void diff_make_counted(struct diff *diff, const struct totals *a, const struct totals *b);

/* Whether it is the latency of some size, and could be compared. The mix of sizes would confound
 * that of all. */
static inline bool change_is_gated(const struct change *change)
{
	return change->size != ALL_SIZES && change->phase == PHASES &&
	       change->verdict <= VERDICT_FASTER;
}

#endif /* ANALYSIS_DIFF_H */
