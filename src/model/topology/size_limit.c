/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reads efa:count_endpoint. Its fields only rise, so the greatest value is the latest. */

#include "config.h"

#include "model/topology/size_limit.h"

#include "model/topology/objects.h"

static int64_t field_time_or_zero(const struct event *event, enum efa_field which)
{
	uint64_t cycles = field(event, which);

	return cycles == UINT64_MAX ? 0 : time_clamp(cycles_to_host_time(event, cycles));
}

static void on_sample(void *state, const struct event *event)
{
	const struct host *host = state;
	struct endpoint *endpoint = host_object(host, OBJECT_ENDPOINT, field(event, F_ep), 0);
	struct process *process = endpoint ? (struct process *)process_of(endpoint) : NULL;

	if (!process || !process->host)
		return;
	if (field(event, F_posted) > endpoint->counted_recvs) {
		process->counted_recvs += field(event, F_posted) - endpoint->counted_recvs;
		endpoint->counted_recvs = field(event, F_posted);
	}
	endpoint->has_counters = true;
	endpoint->counted_completion_time =
		MAX(endpoint->counted_completion_time, field_time_or_zero(event, F_latest));
	process->counted_poll_time =
		MAX(process->counted_poll_time, field_time_or_zero(event, F_polled));
}

void size_limit_read_counters(struct job *job)
{
	static const struct event_rule rules[] = { { "efa:count_endpoint", .handle = on_sample },
						   { 0 } };
	struct binder binder;

	binder_open(&binder, job->trace);
	binder_add(&binder, &(struct event_source){ rules, EFA_FIELDS });
	for_each(host, job->hosts, job->host_count)
		if (host->limit_time)
			binder_read(&binder, host_streams(host, NULL), 1, host);
	binder_close(&binder);
}
