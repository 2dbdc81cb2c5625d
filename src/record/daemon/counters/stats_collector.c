/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Sums over size classes and endpoints, reading the processes' shared memory directly. */

#include "config.h"

#include "record/daemon/counters/stats_collector.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "record/daemon/tables/shared_memory.h"

static void add_saturating(uint64_t *sum, uint64_t ns)
{
	if (__builtin_add_overflow(*sum, ns, sum))
		*sum = UINT64_MAX;
}

static void merge_pending(struct kind_stats *sum, uint64_t count, uint64_t since)
{
	if (count && (!sum->pending || since < sum->oldest_pending_time))
		sum->oldest_pending_time = since;
	sum->pending += count;
}

static void keep_latest_error(struct kind_stats *sum, uint64_t time, int32_t status, int32_t vendor)
{
	if (time <= sum->error_time)
		return;
	sum->error_time = time;
	sum->error_status = status;
	sum->error_vendor = vendor;
}

static void add_sizes(struct kind_stats *sum, const struct efa_tp_size_row *rows, uint64_t used)
{
	for (unsigned int i = 0; i < EFA_TP_SIZES; i++) {
		if (!(used >> i & 1))
			continue;
		sum->count += rows[i].sums.count;
		sum->bytes += rows[i].sums.bytes;
		add_saturating(&sum->latency_sum, rows[i].sums.sum);
		for (unsigned int bucket = 0; bucket < LIVE_STATS_BUCKETS; bucket++)
			sum->latency_buckets[bucket] += rows[i].buckets[bucket];
	}
}

static void add_errors(struct live_stats *stats, const struct ep_counters *endpoint)
{
	uint32_t rows = ep_counters_error_rows(endpoint);

	for (uint32_t at = 0; at < rows; at++) {
		const struct efa_tp_error_row *row = &endpoint->shared->errors[at];
		bool is_overflow_row = at < EFA_TP_COUNTERS_KINDS;
		struct kind_stats *sum =
			&stats->kinds[is_overflow_row ? at : row->kind % EFA_TP_COUNTERS_KINDS];

		if (efa_tp_is_benign_status(row->status, row->vendor))
			continue;
		sum->errors += row->count;
		if (!is_overflow_row)
			keep_latest_error(sum, row->latest, row->status, row->vendor);
	}
}

void stats_add_endpoint(struct live_stats *stats, const struct ep_counters *endpoint)
{
	const struct efa_tp_counters *shared = endpoint->shared;

	for (unsigned int kind = 0; kind < EFA_TP_COUNTERS_KINDS; kind++) {
		struct kind_stats *sum = &stats->kinds[kind];

		add_sizes(sum, shared->sizes[kind], shared->sizes_used[kind]);
		sum->eagain_calls += shared->eagain[kind].calls;
		sum->eagain_duration += shared->eagain[kind].duration;
	}
	add_errors(stats, endpoint);
}

static void add_pending(struct live_stats *stats, const struct ep_counters *endpoint)
{
	for (unsigned int kind = 0; kind < EFA_TP_COUNTERS_KINDS; kind++)
		merge_pending(&stats->kinds[kind], endpoint->pending[kind].count,
			      endpoint->pending[kind].oldest.time);
}

/* Fills `nics` with one entry for each NIC of the process. */
static void collect_process(struct live_stats *nics, struct job_process *process)
{
	struct process_counters *counters = &process->counters;

	process_counters_refresh(counters, &process->pending);
	for (size_t i = 0; i < counters->nic_count; i++) {
		nics[i] = counters->nic_totals[i];
		nics[i].poll_time = counters->poll_time;
	}
	for (const struct ep_counters *endpoint = counters->first; endpoint;
	     endpoint = endpoint->next) {
		stats_add_endpoint(&nics[endpoint->nic_index], endpoint);
		if (endpoint->state == COUNTERS_OPEN)
			add_pending(&nics[endpoint->nic_index], endpoint);
	}
}

static void merge_kind(struct kind_stats *sum, const struct kind_stats *part)
{
	sum->count += part->count;
	sum->bytes += part->bytes;
	sum->errors += part->errors;
	sum->eagain_calls += part->eagain_calls;
	sum->eagain_duration += part->eagain_duration;
	add_saturating(&sum->latency_sum, part->latency_sum);
	for (unsigned int bucket = 0; bucket < LIVE_STATS_BUCKETS; bucket++)
		sum->latency_buckets[bucket] += part->latency_buckets[bucket];
	merge_pending(sum, part->pending, part->oldest_pending_time);
	keep_latest_error(sum, part->error_time, part->error_status, part->error_vendor);
}

void stats_merge(struct live_stats *sum, const struct live_stats *part)
{
	text_copy(sum->command, part->command);
	text_copy(sum->nic, part->nic);
	if (part->poll_time && (!sum->poll_time || part->poll_time < sum->poll_time))
		sum->poll_time = part->poll_time;
	for (unsigned int kind = 0; kind < EFA_TP_COUNTERS_KINDS; kind++)
		merge_kind(&sum->kinds[kind], &part->kinds[kind]);
}

unsigned int stats_sum_processes(struct process_list *processes, struct live_stats *sum)
{
	unsigned int count = 0;

	for (struct job_process *process = processes->first; process; process = process->next) {
		size_t nic_count = process->counters.nic_count;
		struct live_stats *nics;

		if (!nic_count)
			continue;
		nics = memory_resize(NULL, nic_count, sizeof(*nics));
		collect_process(nics, process);
		for_each(nic, nics, nic_count)
			stats_merge(sum, nic);
		free(nics);
		count++;
	}
	return count;
}

int stats_export(struct process_list *processes)
{
	struct live_stats_header *header;
	size_t count = 0, size;
	int fd;

	for (const struct job_process *process = processes->first; process; process = process->next)
		count += process->counters.nic_count;
	size = sizeof(*header) + count * sizeof(struct live_stats);
	fd = shared_memory_create(size, (void **)&header);
	if (fd < 0)
		return -1;
	for (struct job_process *process = processes->first; process; process = process->next) {
		collect_process((struct live_stats *)(header + 1) + header->count, process);
		header->count += process->counters.nic_count;
	}
	header->time = processes->recording->emitter->trace_clock();
	munmap(header, size);
	return fd;
}
