/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Compares medians, which a few preempted messages do not move. */

#include "config.h"

#include "analysis/diff.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

/* Describes one run's times, in ns. If `count` is 0, so are the other members. */
struct median_stats {
	uint64_t count;
	int64_t median;
	/* The interquartile range: from the 25th to the 75th percentile. */
	int64_t iqr;
	/* How far the width of its bucket may have moved the median. */
	int64_t error;
};

/* `times` may be NULL. */
static struct median_stats stats_of(const struct histogram *times)
{
	uint64_t rank;

	if (!times || !times->count)
		return (struct median_stats){ 0 };
	rank = percentile_rank(times->count, 50);
	return (struct median_stats){
		.count = times->count,
		.median = histogram_at(times, rank),
		.iqr = histogram_percentile(times, 75) - histogram_percentile(times, 25),
		/* compare() allows for the narrow buckets of messages by HISTOGRAM_ERROR. */
		.error = times->is_from_buckets ? histogram_error_at(times, rank) : 0,
	};
}

static struct median_stats stats_of_total(const struct op_total *total)
{
	return stats_of(total ? &total->times : NULL);
}

/* Half the width of about a 95% confidence interval, as in the notch of a box plot. */
static int64_t median_uncertainty(struct median_stats stats)
{
	return (int64_t)(1.57 * (double)stats.iqr / sqrt((double)stats.count)) + stats.error;
}

static void compare(struct diff *diff, struct diff_row row, struct median_stats a,
		    struct median_stats b)
{
	int64_t rise;

	row.counts[0] = a.count;
	row.counts[1] = b.count;
	row.medians[0] = a.count ? a.median : NO_TIME;
	row.medians[1] = b.count ? b.median : NO_TIME;
	row.spread = NO_TIME;
	if (!row.counts[0] || !row.counts[1]) {
		row.verdict = row.counts[0] ? VERDICT_ONLY_A : VERDICT_ONLY_B;
	} else if (row.counts[0] < DIFF_COUNT_MIN || row.counts[1] < DIFF_COUNT_MIN) {
		row.verdict = VERDICT_TOO_FEW;
	} else {
		rise = row.medians[1] - row.medians[0];
		/*
		 * The smaller range counts, or a run that has become erratic would hide its change.
		 */
		row.spread = MIN(a.iqr, b.iqr) + median_uncertainty(a) + median_uncertainty(b);
		if (llabs(rise) <= row.spread ||
		    (double)llabs(rise) <= 2 * HISTOGRAM_ERROR * (double)row.medians[0])
			row.verdict = VERDICT_SAME;
		else
			row.verdict = rise > 0 ? VERDICT_SLOWER : VERDICT_FASTER;
	}
	if (row.counts[0] || row.counts[1])
		*arena_push(&diff->arena, diff->each, diff->count) = row;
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
	compare(diff, (struct diff_row){ size, protocol, .phase = PHASES },
		stats_of(&sums[0].latency), stats_of(&sums[1].latency));
	for (enum phase phase = 0; phase < PHASES; phase++)
		compare(diff, (struct diff_row){ size, protocol, .phase = phase },
			stats_of(sums[0].phases ? &sums[0].phases[phase] : NULL),
			stats_of(sums[1].phases ? &sums[1].phases[phase] : NULL));
	group_clear(&sums[0]);
	group_clear(&sums[1]);
}

/*
 * Returns the least size above `size`, or 0. Sets a bit in `protocols` for each that the size has.
 */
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

/* An unfinished receive is normal, since applications post more than they need. */
static uint64_t sum_except_recvs(const uint64_t counts[OP_KINDS])
{
	uint64_t sum = 0;

	for (enum op_kind kind = 0; kind < OP_KINDS; kind++)
		sum += kind == OP_RECV ? 0 : counts[kind];
	return sum;
}

void diff_make(struct diff *diff, struct report reports[2])
{
	struct group **runs[2] = { groups_sorted(&reports[0].groups),
				   groups_sorted(&reports[1].groups) };
	unsigned int protocols = 0;

	*diff = (struct diff){ 0 };
	for (int run = 0; run < 2; run++) {
		const struct report_counts *counts = &reports[run].counts;

		diff->broken[run] = counts->failed + sum_except_recvs(counts->unfinished);
		diff->unjoined[run] = report_unjoined(&reports[run], false);
		for (struct group **group = runs[run]; *group; group++)
			diff->messages[run] += (*group)->latency.count;
	}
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

/* Returns a run's next total and moves past it, if it has this kind and size. Otherwise NULL. */
static const struct op_total *next_total_if(struct op_total ***next, unsigned int kind,
					    uint64_t size)
{
	return **next && (**next)->kind == kind && (**next)->size == size ? *(*next)++ : NULL;
}

void diff_make_from_counters(struct diff *diff, const struct totals totals[2])
{
	struct op_total **runs[2] = { totals_groups(&totals[0]), totals_groups(&totals[1]) },
			**next[2] = { runs[0], runs[1] };

	*diff = (struct diff){ .from_counters = true };
	for (int run = 0; run < 2; run++) {
		const struct totals_counts *counts = &totals[run].counts;

		diff->broken[run] =
			counts->failed +
			(totals_are_ranged(&totals[run]) ? 0 : sum_except_recvs(counts->pending));
		diff->messages[run] = totals_messages(&totals[run]);
	}
	for (unsigned int kind = 0; kind < COUNTED_KINDS; kind++) {
		struct diff_row row = { ALL_SIZES, ALL_PROTOCOLS, PHASES, .kind = kind };

		compare(diff, row, stats_of_total(&totals[0].kinds[kind]),
			stats_of_total(&totals[1].kinds[kind]));
		for (;;) {
			row.size = 0;
			for_each(run, next, 2)
				if (**run && (**run)->kind == kind &&
				    (!row.size || (**run)->size < row.size))
					row.size = (**run)->size;
			if (!row.size)
				break;
			compare(diff, row, stats_of_total(next_total_if(&next[0], kind, row.size)),
				stats_of_total(next_total_if(&next[1], kind, row.size)));
		}
	}
	free(runs[0]);
	free(runs[1]);
}

double diff_row_percent(const struct diff_row *row)
{
	if (!row->counts[0] || !row->counts[1] || (!row->medians[0] && row->medians[1]))
		return NAN;
	return row->medians[0] ?
		       100 * (double)(row->medians[1] - row->medians[0]) / (double)row->medians[0] :
		       0;
}

/* The latency of all sizes together is not gated, since it also depends on the mix of sizes. */
static bool is_gated(const struct diff_row *row)
{
	return row->size != ALL_SIZES && row->phase == PHASES && row->verdict <= VERDICT_FASTER;
}

void diff_apply_gate(struct diff *diff, double percent)
{
	uint64_t size = ALL_SIZES;

	for_each(row, diff->each, diff->count) {
		/*
		 * The first row of a size covers all its protocols. The factor of 2 keeps chance
		 * from deciding where a count is near the minimum.
		 */
		diff->missing += row->size != size && row->size != ALL_SIZES &&
				 row->counts[0] >= 2 * DIFF_COUNT_MIN &&
				 row->counts[1] < DIFF_COUNT_MIN;
		row->regresses = is_gated(row) && row->verdict == VERDICT_SLOWER &&
				 !(diff_row_percent(row) <= percent);
		diff->gated += is_gated(row);
		diff->regressions += row->regresses;
		size = row->size;
	}
}
