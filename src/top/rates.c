/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Differences of totals, and percentiles from differences of histograms. */

#include "config.h"

#include "top/rates.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/compare.h"
#include "base/histogram.h"

/* A total that has fallen is of a new process that has the same pid, and starts from 0. */
static uint64_t increase(uint64_t before, uint64_t now)
{
	return now >= before ? now - before : now;
}

static void find_percentiles(struct rate *rate, const uint64_t *buckets)
{
	struct histogram latencies = { .max = INT64_MAX };

	for (unsigned int i = 0; i < LIVE_STATS_BUCKETS; i++)
		histogram_add_bucket(&latencies, EFA_TP_SIZE_PRECISION,
				     efa_tp_bucket_start(i, EFA_TP_SIZE_PRECISION), buckets[i]);
	if (latencies.count) {
		rate->p50 = histogram_percentile(&latencies, 50);
		rate->p99 = histogram_percentile(&latencies, 99);
	}
	histogram_free(&latencies);
}

/* Also adds the row's latencies to the histogram `total_buckets`. */
static struct rate rate_of(const struct stats_source *source, const struct stats_source *previous,
			   unsigned int kind, uint64_t span, uint64_t *total_buckets)
{
	static const struct kind_stats zeros;
	const struct kind_stats *now = &source->stats.kinds[kind];
	const struct kind_stats *before = previous ? &previous->stats.kinds[kind] : &zeros;
	double ns = MAX(previous ? source->time - previous->time : span, 1);
	struct rate rate = {
		.source = source,
		.kind = kind,
		.count = now->count,
		.bytes = now->bytes,
		.errors = now->errors,
		.ops_per_s = increase(before->count, now->count) / ns * SECOND,
		.bytes_per_s = increase(before->bytes, now->bytes) / ns * SECOND,
		.eagain_share = MIN(increase(before->eagain_duration, now->eagain_duration) / ns /
					    MAX(source->process_count, 1),
				    1),
		.pending = now->pending,
		.oldest_pending_age = source_oldest_pending_age(source, kind),
	};
	uint64_t buckets[LIVE_STATS_BUCKETS];

	for (unsigned int i = 0; i < LIVE_STATS_BUCKETS; i++) {
		buckets[i] = increase(before->latency_buckets[i], now->latency_buckets[i]);
		rate.latency_count += buckets[i];
		total_buckets[i] += buckets[i];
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
	sum->eagain_share = MAX(sum->eagain_share, part->eagain_share);
	sum->latency_count += part->latency_count;
	sum->pending += part->pending;
	sum->oldest_pending_age = MAX(sum->oldest_pending_age, part->oldest_pending_age);
}

static int compare(const void *left, const void *right, void *arg)
{
	const struct rate *a = left, *b = right;
	enum sort_key sort_key = *(enum sort_key *)arg;
	const double first[SORT_KEY_COUNT] = { 0, a->bytes_per_s, a->p99, a->oldest_pending_age,
					       a->errors };
	const double second[SORT_KEY_COUNT] = { 0, b->bytes_per_s, b->p99, b->oldest_pending_age,
						b->errors };

	return COMPARE(second[sort_key], first[sort_key]) ?:
		       COMPARE(a->source, b->source)	  ?:
							    (int)a->kind - (int)b->kind;
}

void rates_compute(struct rates *rates, const struct job_sample *before,
		   const struct job_sample *now, uint64_t span, enum sort_key sort_key)
{
	*rates = (struct rates){ .rows = memory_zalloc(now->count * EFA_TP_COUNTERS_KINDS + 1,
						       sizeof(struct rate)) };
	for (unsigned int kind = 0; kind < EFA_TP_COUNTERS_KINDS; kind++) {
		uint64_t buckets[LIVE_STATS_BUCKETS] = { 0 };
		struct rate sum = { .kind = kind };
		size_t first = rates->count;

		for_each(source, now->sources, now->count) {
			if (!kind_is_used(&source->stats.kinds[kind]))
				continue;
			rates->rows[rates->count] =
				rate_of(source, source->previous ?: sample_find(before, source),
					kind, span, buckets);
			add_rate(&sum, &rates->rows[rates->count++]);
		}
		find_percentiles(&sum, buckets);
		if (rates->count > first)
			rates->sums[rates->sum_count++] = sum;
	}
	qsort_r(rates->rows, rates->count, sizeof(*rates->rows), compare, &sort_key);
}

void rates_free(struct rates *rates)
{
	free(rates->rows);
}
