/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Differences of totals, and percentiles from differences of histograms. */

#include "config.h"

#include "top/rates.h"

#include <stdlib.h>
#include <sys/param.h>

#include "analysis/histogram.h"
#include "base/compare.h"

/* A pid that is used again starts from 0. */
static uint64_t rise(uint64_t before, uint64_t now)
{
	return now >= before ? now - before : now;
}

static uint64_t percentile(const uint64_t *buckets, uint64_t count, double percent)
{
	uint64_t rank = percentile_rank(count, percent);
	unsigned int at = 0;

	for (; at + 1 < FIGURES_BUCKETS && rank > buckets[at]; at++)
		rank -= buckets[at];
	return (efa_tp_bucket_start(at, EFA_TP_SIZE_PRECISION) +
		efa_tp_bucket_start(at + 1, EFA_TP_SIZE_PRECISION)) /
	       2;
}

static void find_percentiles(struct rate *rate, const uint64_t *buckets)
{
	if (!rate->timed)
		return;
	rate->p50 = percentile(buckets, rate->timed, 50);
	rate->p99 = percentile(buckets, rate->timed, 99);
}

/* Adds its latencies to `all`. */
static struct rate rate_of(const struct source *source, const struct source *earlier,
			   unsigned int kind, uint64_t span, uint64_t *all)
{
	static const struct kind_figures nothing;
	const struct kind_figures *now = &source->figures.kinds[kind];
	const struct kind_figures *before = earlier ? &earlier->figures.kinds[kind] : &nothing;
	double ns = MAX(earlier ? source->time - earlier->time : span, 1);
	struct rate rate = {
		.source = source,
		.kind = kind,
		.count = now->count,
		.bytes = now->bytes,
		.errors = now->errors,
		.ops_per_s = rise(before->count, now->count) / ns * SECOND,
		.bytes_per_s = rise(before->bytes, now->bytes) / ns * SECOND,
		.again = MIN(rise(before->busy_duration, now->busy_duration) / ns /
				     MAX(source->processes, 1),
			     1),
		.pending = now->pending,
		.oldest = source_oldest(source, kind),
	};
	uint64_t buckets[FIGURES_BUCKETS];

	for (unsigned int i = 0; i < FIGURES_BUCKETS; i++) {
		buckets[i] = rise(before->buckets[i], now->buckets[i]);
		rate.timed += buckets[i];
		all[i] += buckets[i];
	}
	find_percentiles(&rate, buckets);
	return rate;
}

static void add_rate(struct rate *sum, const struct rate *part)
{
	sum->count += part->count;
	sum->bytes += part->bytes;
	sum->errors += part->errors;
	sum->ops_per_s += part->ops_per_s;
	sum->bytes_per_s += part->bytes_per_s;
	sum->again = MAX(sum->again, part->again);
	sum->timed += part->timed;
	sum->pending += part->pending;
	sum->oldest = MAX(sum->oldest, part->oldest);
}

static int compare(const void *left, const void *right, void *arg)
{
	const struct rate *a = left, *b = right;
	enum rates_order order = *(enum rates_order *)arg;
	const double first[SORTS] = { 0, a->bytes_per_s, a->p99, a->oldest, a->errors };
	const double second[SORTS] = { 0, b->bytes_per_s, b->p99, b->oldest, b->errors };

	return COMPARE(second[order], first[order])  ?:
		       COMPARE(a->source, b->source) ?:
						       (int)a->kind - (int)b->kind;
}

void rates_make(struct rates *rates, const struct sample *before, const struct sample *now,
		uint64_t span, enum rates_order order)
{
	*rates = (struct rates){ .each = memory_zalloc(now->count * EFA_TP_COUNTERS_KINDS + 1,
						       sizeof(struct rate)) };
	for (unsigned int kind = 0; kind < EFA_TP_COUNTERS_KINDS; kind++) {
		uint64_t buckets[FIGURES_BUCKETS] = { 0 };
		struct rate sum = { .kind = kind };
		size_t first = rates->count;

		for_each(source, now->each, now->count) {
			if (!kind_is_used(&source->figures.kinds[kind]))
				continue;
			rates->each[rates->count] =
				rate_of(source, source->earlier ?: sample_find(before, source),
					kind, span, buckets);
			add_rate(&sum, &rates->each[rates->count++]);
		}
		find_percentiles(&sum, buckets);
		if (rates->count > first)
			rates->sums[rates->sum_count++] = sum;
	}
	qsort_r(rates->each, rates->count, sizeof(*rates->each), compare, &order);
}

void rates_free(struct rates *rates)
{
	free(rates->each);
}
