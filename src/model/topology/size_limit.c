/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reads efa:count_endpoint, whose fields are totals, so that the latest reading has the greatest.
 */

#include "config.h"

#include "model/topology/size_limit.h"

#include <stdlib.h>

#include "ctf/merge.h"
#include "model/topology/objects.h"

static int64_t time_in(const struct event *event, enum field which)
{
	uint64_t cycles = field(event, which);

	return cycles == UINT64_MAX ?
		       0 :
		       time_clamp(ctf_clock_ns(event->raw->class->stream->clock, cycles));
}

static void take(const struct host *host, const struct event *event)
{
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
		MAX(endpoint->counted_completion_time, time_in(event, F_latest));
	process->counted_poll_time = MAX(process->counted_poll_time, time_in(event, F_polled));
}

void limit_read_counters(struct job *job, const struct host *host)
{
	bool *wanted = memory_zalloc(job->trace->class_count, sizeof(bool));
	struct ctf_reading reading = CTF_WHOLE(job->trace);
	struct ctf_merge *merge;
	struct event event;

	for (size_t i = 0; i < job->trace->class_count; i++)
		wanted[i] = job->shapes[i] && job->shapes[i]->kind == EV_COUNT &&
			    job->shapes[i]->detail == COUNT_ENDPOINT;
	reading.wanted = wanted;
	merge = ctf_merge_some(&reading, host->streams, host->stream_count, 1);
	for (const struct ctf_event *raw; (raw = ctf_merge_next(merge));) {
		event_set(&event, job->shapes, raw);
		take(host, &event);
	}
	ctf_merge_close(merge);
	free(wanted);
}
