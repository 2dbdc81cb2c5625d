/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Compares medians, which a few preempted messages do not move. */

#include "config.h"

#include "analysis/diff.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

static int64_t middle_half(const struct durations *durations)
{
	return durations_percentile(durations, 75) - durations_percentile(durations, 25);
}

/* Half the width of about a 95% confidence interval, as in the notch of a box plot. */
static int64_t doubt_of_median(const struct durations *durations)
{
	return (int64_t)(1.57 * (double)middle_half(durations) /
			 sqrt((double)durations->histogram.count));
}

static void compare(struct diff *diff, struct change change, const struct durations *a,
		    const struct durations *b)
{
	const struct durations *runs[2] = { a, b };
	int64_t rise;

	for (int run = 0; run < 2; run++) {
		change.counts[run] = runs[run] ? runs[run]->histogram.count : 0;
		change.medians[run] =
			change.counts[run] ? durations_percentile(runs[run], 50) : NO_TIME;
	}
	change.spread = NO_TIME;
	if (!change.counts[0] || !change.counts[1]) {
		change.verdict = change.counts[0] ? VERDICT_ONLY_A : VERDICT_ONLY_B;
	} else if (change.counts[0] < DIFF_COUNT_MIN || change.counts[1] < DIFF_COUNT_MIN) {
		change.verdict = VERDICT_TOO_FEW;
	} else {
		rise = change.medians[1] - change.medians[0];
		/* A run that has become erratic must not hide behind its own width. */
		change.spread = MIN(middle_half(a), middle_half(b)) + doubt_of_median(a) +
				doubt_of_median(b);
		change.verdict =
			llabs(rise) <= change.spread ||
					(double)llabs(rise) <=
						2 * HISTOGRAM_ERROR * (double)change.medians[0] ?
				VERDICT_SAME :
			rise > 0 ? VERDICT_SLOWER :
				   VERDICT_FASTER;
	}
	if (change.counts[0] || change.counts[1])
		*arena_push(&diff->arena, diff->each, diff->count) = change;
}

static void compare_groups(struct diff *diff, struct group **runs[2], uint64_t size,
			   unsigned int protocol)
{
	struct group sums[2] = { 0 };

	for (int run = 0; run < 2; run++)
		for (struct group **group = runs[run]; *group; group++)
			if ((size == ALL_SIZES || (*group)->key[0] == size) &&
			    (protocol == ALL_PROTOCOLS || (*group)->key[1] == protocol))
				group_merge(&sums[run], *group);
	compare(diff, (struct change){ size, protocol, .phase = PHASES }, &sums[0].latency,
		&sums[1].latency);
	for (enum phase phase = 0; phase < PHASES; phase++)
		compare(diff, (struct change){ size, protocol, .phase = phase },
			sums[0].phases ? &sums[0].phases[phase] : NULL,
			sums[1].phases ? &sums[1].phases[phase] : NULL);
	group_clear(&sums[0]);
	group_clear(&sums[1]);
}

/* Returns the least size above `size`, and a bit for each protocol that it has, or else 0. */
static uint64_t next_size(struct group **runs[2], uint64_t size, unsigned int *protocols)
{
	uint64_t next = 0;

	for (int run = 0; run < 2; run++) {
		for (struct group **group = runs[run]; *group; group++) {
			uint64_t own = (*group)->key[0];

			if (own <= size || (next && own > next))
				continue;
			*protocols = (own == next ? *protocols : 0) | 1U << (*group)->key[1];
			next = own;
		}
	}
	return next;
}

void diff_make(struct diff *diff, struct groups *a, struct groups *b)
{
	struct group **runs[2] = { groups_sorted(a), groups_sorted(b) };
	unsigned int protocols = 0;

	*diff = (struct diff){ 0 };
	compare_groups(diff, runs, ALL_SIZES, ALL_PROTOCOLS);
	for (uint64_t size = 0; (size = next_size(runs, size, &protocols));) {
		if (protocols & (protocols - 1))
			compare_groups(diff, runs, size, ALL_PROTOCOLS);
		for (unsigned int protocol = 0; protocol < PROTOCOLS; protocol++)
			if (protocols & 1U << protocol)
				compare_groups(diff, runs, size, protocol);
	}
	free(runs[0]);
	free(runs[1]);
}
