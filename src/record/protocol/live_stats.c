/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Sums of statistics: the recorder makes them for a node, and `efa-trace top` for a process. */

#include "config.h"

#include "record/protocol/live_stats.h"

#include <sys/param.h>

#include "base/text.h"

void latency_sum_add(uint64_t *sum, uint64_t ns)
{
	if (__builtin_add_overflow(*sum, ns, sum))
		*sum = UINT64_MAX;
}

void kind_stats_add_pending(struct kind_stats *sum, uint64_t count, uint64_t since)
{
	if (count && (!sum->pending || since < sum->oldest_pending_time))
		sum->oldest_pending_time = since;
	sum->pending += count;
}

void kind_stats_note_error(struct kind_stats *sum, uint64_t time, int32_t status, int32_t vendor)
{
	if (time <= sum->error_time)
		return;
	sum->error_time = time;
	sum->error_status = status;
	sum->error_vendor = vendor;
}

void kind_stats_merge(struct kind_stats *sum, const struct kind_stats *part)
{
	sum->count += part->count;
	sum->bytes += part->bytes;
	sum->errors += part->errors;
	sum->eagain_calls += part->eagain_calls;
	sum->eagain_duration += part->eagain_duration;
	latency_sum_add(&sum->latency_sum, part->latency_sum);
	for (unsigned int bucket = 0; bucket < LIVE_STATS_BUCKETS; bucket++)
		sum->latency_buckets[bucket] += part->latency_buckets[bucket];
	kind_stats_add_pending(sum, part->pending, part->oldest_pending_time);
	kind_stats_note_error(sum, part->error_time, part->error_status, part->error_vendor);
}

void live_stats_merge(struct live_stats *sum, const struct live_stats *part)
{
	text_copy(sum->command, part->command);
	text_copy(sum->nic, part->nic);
	if (part->poll_time && (!sum->poll_time || part->poll_time < sum->poll_time))
		sum->poll_time = part->poll_time;
	sum->completion_time = MAX(sum->completion_time, part->completion_time);
	sum->standing += part->standing;
	for (unsigned int kind = 0; kind < EFA_TP_COUNTERS_KINDS; kind++)
		kind_stats_merge(&sum->kinds[kind], &part->kinds[kind]);
}
