/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The queries on a job that are too long to be inline. */

#include "config.h"

#include "model/topology/job.h"

#include <stdlib.h>

#include "base/compare.h"

const char *const hw_counter_names[HW_COUNTERS] = {
	[HW_RETRANS_PKTS] = "retrans_pkts",
	[HW_RETRANS_TIMEOUT_EVENTS] = "retrans_timeout_events",
	[HW_UNRESPONSIVE_REMOTE_EVENTS] = "unresponsive_remote_events",
	[HW_IMPAIRED_REMOTE_CONN_EVENTS] = "impaired_remote_conn_events",
	[HW_RX_DROPS] = "rx_drops",
	[HW_TX_PKTS] = "tx_pkts",
};

bool job_shows_packets(const struct job *job)
{
	for (size_t i = 0; i < job->endpoint_count; i++)
		if (job->endpoints[i]->has_packets)
			return true;
	return !job->endpoint_count && job->enabled.packet_posts;
}

bool job_has_counters(const struct job *job)
{
	for_each(host, job->hosts, job->host_count)
		if (host->sample_interval)
			return job->enabled.counters;
	return job_has_only_counters(job) || (job->uses_final_samples && job->enabled.limit &&
					      job->enabled.counters && !job->is_snapshot);
}

int process_compare(const struct process *a, const struct process *b)
{
	return COMPARE(a->rank, b->rank)			 ?:
		       COMPARE(a->host->number, b->host->number) ?:
		       COMPARE(a->pid, b->pid)			 ?:
		       COMPARE(process_id(a), process_id(b));
}

static int by_process(const void *left, const void *right)
{
	return process_compare(*(const struct process *const *)left,
			       *(const struct process *const *)right);
}

void processes_sort(const struct process **each, size_t count)
{
	if (count)
		qsort(each, count, sizeof(void *), by_process);
}
