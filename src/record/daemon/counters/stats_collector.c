/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Sums over size classes and endpoints, reading the processes' shared memory directly. */

#include "config.h"

#include "record/daemon/counters/stats_collector.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "record/daemon/tables/shared_memory.h"

/*
 * A process with this many receives that accept any message keeps them as standing buffers. Its
 * endpoints count together: aws-ofi-nccl has 192, but as few as 8 on one endpoint.
 */
#define STANDING_POOL_MIN 16
/* So does one with this many FI_MULTI_RECV buffers on one endpoint, which is what MPICH has. */
#define MULTI_RECV_POOL_MIN 8
/* EFA_TP_MULTI_RECV, from efa_tp_def.h. */
#define PENDING_MULTI_RECV 0x20

static void add_sizes(struct kind_stats *sum, const struct efa_tp_size_row *rows, uint64_t used)
{
	for (unsigned int i = 0; i < EFA_TP_SIZES; i++) {
		if (!(used >> i & 1))
			continue;
		sum->count += rows[i].sums.count;
		sum->bytes += rows[i].sums.bytes;
		latency_sum_add(&sum->latency_sum, rows[i].sums.sum);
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
			kind_stats_note_error(sum, row->latest, row->status, row->vendor);
	}
}

void stats_add_endpoint(struct live_stats *stats, const struct ep_counters *endpoint)
{
	const struct efa_tp_counters *shared = endpoint->shared;
	uint64_t latest = shared->latest;

	stats->completion_time = MAX(stats->completion_time, latest);
	for (unsigned int kind = 0; kind < EFA_TP_COUNTERS_KINDS; kind++) {
		struct kind_stats *sum = &stats->kinds[kind];

		add_sizes(sum, shared->sizes[kind], shared->sizes_used[kind]);
		sum->eagain_calls += shared->eagain[kind].calls;
		sum->eagain_duration += shared->eagain[kind].duration;
	}
	add_errors(stats, endpoint);
}

static uint64_t any_message_recvs(const struct ep_counters *endpoint)
{
	const struct efa_tp_pending_summary *recvs = &endpoint->pending[EFA_TP_PENDING_RECV];

	return endpoint->state == COUNTERS_OPEN ? recvs->count - recvs->other_count : 0;
}

static bool has_standing_pool(const struct process_counters *counters)
{
	uint64_t count = 0;

	for (const struct ep_counters *endpoint = counters->first; endpoint;
	     endpoint = endpoint->next) {
		if (any_message_recvs(endpoint) >= MULTI_RECV_POOL_MIN &&
		    endpoint->pending[EFA_TP_PENDING_RECV].oldest.flags & PENDING_MULTI_RECV)
			return true;
		count += any_message_recvs(endpoint);
	}
	return count >= STANDING_POOL_MIN;
}

static void add_pending(struct live_stats *stats, const struct ep_counters *endpoint, bool has_pool)
{
	for (unsigned int kind = 0; kind < EFA_TP_COUNTERS_KINDS; kind++) {
		const struct efa_tp_pending_summary *pending = &endpoint->pending[kind];

		if (has_pool)
			kind_stats_add_pending(&stats->kinds[kind], pending->other_count,
					       pending->oldest_other.time);
		else
			kind_stats_add_pending(&stats->kinds[kind], pending->count,
					       pending->oldest.time);
	}
	if (has_pool)
		stats->standing += any_message_recvs(endpoint);
}

/* Fills `nics` with one entry for each NIC of the process. */
static void collect_process(struct live_stats *nics, struct job_process *process)
{
	struct process_counters *counters = &process->counters;
	bool has_pool;

	process_counters_refresh(counters, &process->pending);
	has_pool = has_standing_pool(counters);
	for (size_t i = 0; i < counters->nic_count; i++) {
		nics[i] = counters->nic_totals[i];
		nics[i].poll_time = counters->poll_time;
	}
	for (const struct ep_counters *endpoint = counters->first; endpoint;
	     endpoint = endpoint->next) {
		stats_add_endpoint(&nics[endpoint->nic_index], endpoint);
		if (endpoint->state == COUNTERS_OPEN)
			add_pending(&nics[endpoint->nic_index], endpoint, has_pool);
	}
}

unsigned int stats_sum_processes(struct process_list *processes, struct live_stats *sum)
{
	uint64_t earliest = 0;
	unsigned int count = 0;

	for (struct job_process *process = processes->first; process; process = process->next) {
		size_t nic_count = process->counters.nic_count;
		struct live_stats *nics;

		if (!nic_count)
			continue;
		nics = memory_resize(NULL, nic_count, sizeof(*nics));
		collect_process(nics, process);
		for_each(nic, nics + 1, nic_count - 1)
			live_stats_merge(nics, nic);
		live_stats_merge(sum, nics);
		if (nics->completion_time && (!earliest || nics->completion_time < earliest))
			earliest = nics->completion_time;
		free(nics);
		count++;
	}
	/* One stuck rank must show in its node's row, whatever the others do. */
	sum->completion_time = earliest;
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
