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
	static const struct stats_source zeros;
	struct kind_stats now = source_totals(source, kind);
	struct kind_stats before = source_totals(previous ?: &zeros, kind);
	struct directed_bytes bytes = source_bytes(source, kind);
	struct directed_bytes bytes_before = source_bytes(previous ?: &zeros, kind);
	uint64_t completed = source->stats.completion_time;
	double ns = MAX(previous ? source->time - previous->time : span, 1);
	struct rate rate = {
		.source = source,
		.kind = kind,
		.count = now.count,
		.bytes = now.bytes,
		.errors = now.errors,
		.ops_per_s = increase(before.count, now.count) / ns * SECOND,
		.bytes_per_s = increase(before.bytes, now.bytes) / ns * SECOND,
		.out_bytes_per_s = increase(bytes_before.out, bytes.out) / ns * SECOND,
		.in_bytes_per_s = increase(bytes_before.in, bytes.in) / ns * SECOND,
		.eagain_share = MIN(increase(before.eagain_duration, now.eagain_duration) / ns /
					    MAX(source->process_count, 1),
				    1),
		.pending = now.pending,
		.oldest_pending_age = source_time_since(source, now.oldest_pending_time),
		.standing = source_standing(source, kind),
		.idle = completed ? source_time_since(source, completed) : NO_COMPLETION,
		.has_error = now.error_time,
		.error_status = now.error_status,
		.error_vendor = now.error_vendor,
	};
	uint64_t buckets[LIVE_STATS_BUCKETS];

	for (unsigned int i = 0; i < LIVE_STATS_BUCKETS; i++) {
		buckets[i] = increase(before.latency_buckets[i], now.latency_buckets[i]);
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
	sum->out_bytes_per_s += part->out_bytes_per_s;
	sum->in_bytes_per_s += part->in_bytes_per_s;
	sum->eagain_share = MAX(sum->eagain_share, part->eagain_share);
	sum->latency_count += part->latency_count;
	sum->pending += part->pending;
	sum->standing += part->standing;
	sum->oldest_pending_age = MAX(sum->oldest_pending_age, part->oldest_pending_age);
}

/* Returns the figure by which a row is sorted, greatest first. */
static double sort_value(const struct rate *rate, enum sort_key sort_key)
{
	const double values[SORT_KEY_COUNT] = {
		[SORT_BYTES] = rate->bytes_per_s,
		[SORT_LATENCY] = rate->p99,
		[SORT_OLDEST] = rate->oldest_pending_age,
		[SORT_ERRORS] = rate->errors,
		[SORT_IDLE] = rate->idle,
		[SORT_UNPOLLED] = source_time_since_poll(rate->source),
	};

	return values[sort_key];
}

static int compare(const void *left, const void *right, void *arg)
{
	const struct rate *a = left, *b = right;
	enum sort_key sort_key = *(enum sort_key *)arg;
	int order = COMPARE(sort_value(b, sort_key), sort_value(a, sort_key));

	if (order)
		return order;
	return COMPARE(a->source, b->source) ?: (int)a->kind - (int)b->kind;
}

void rates_compute(struct rates *rates, const struct job_sample *before,
		   const struct job_sample *now, uint64_t span, enum sort_key sort_key)
{
	*rates = (struct rates){ .rows = memory_zalloc(now->count * EFA_TP_COUNTERS_KINDS + 1,
						       sizeof(struct rate)) };
	for (unsigned int kind = 0; kind <= ALL_KINDS; kind++) {
		uint64_t buckets[LIVE_STATS_BUCKETS] = { 0 };
		struct rate sum = { .kind = kind };
		size_t first = rates->count;

		for_each(source, now->sources, now->count) {
			if (!source_has_row(source, kind, now->by))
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
