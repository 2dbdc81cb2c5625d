/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* This is the only file of the doctor that chooses between events and counters. */

#include "config.h"

#include "analysis/doctor/evidence/gather.h"

#include <sys/param.h>

#include "analysis/doctor/evidence/from_counters.h"
#include "analysis/doctor/evidence/from_events.h"
#include "analysis/doctor/evidence/reduce.h"

static bool needs_counters(const struct job *job)
{
	return job->is_snapshot || job->is_limited ? job_has_counters(job) :
						     job_has_only_counters(job);
}

/* Whether the process ran on for STUCK_NS after its host's latest snapshot. */
static bool has_outlasted_snapshot(const struct process *process, const struct evidence *events,
				   const struct evidence *counters)
{
	const struct host *host = process->host;
	int64_t last_event = events->activities[process->number].last_op;
	int64_t last_counted = counters->activities[process->number].last_op;
	/* A flight recorder that was recovered from /dev/shm has no time but that of its events. */
	int64_t saved = MAX(aligned_time(events, host, host->snapshot_time), last_event);

	if (host->stop_time - host->snapshot_time >= STUCK_NS)
		return true;
	if (!host->snapshot_time && !host->has_trace_without_counters)
		return true;
	return last_counted >= saved + STUCK_NS && (host->snapshot_time || last_event != NO_TIME);
}

static bool do_events_show_end(const struct evidence *events, const struct evidence *counters)
{
	const struct job *job = &events->model->job;

	if (!job->is_snapshot)
		return false;
	for_each(process, job->processes, job->process_count) {
		/* A host that stayed below the size limit has its full trace. */
		if (job->is_limited && !(*process)->host->limit_time)
			continue;
		if (has_outlasted_snapshot(*process, events, counters))
			return false;
	}
	return true;
}

/* Takes ownership of both. */
static struct evidence *combine(struct evidence *events, struct evidence *counters)
{
	evidence_complete_counters(counters, events);
	if (!do_events_show_end(events, counters)) {
		evidence_free(events);
		return counters;
	}
	/* The events say how the job began and ended. Only the counters have all of its traffic. */
	counters->kinds &= ~(EVIDENCE_SETUP | EVIDENCE_FINAL_STATE);
	events->kinds &= ~EVIDENCE_TRAFFIC;
	events->whole_run = counters;
	return events;
}

struct evidence *evidence_gather(struct model *model, const struct sink_list *others)
{
	const struct job *job = &model->job;
	bool has_counters = needs_counters(job);
	struct evidence *events = evidence_from_events(model, others);
	struct evidence *counters = has_counters ? evidence_from_counters(model) : NULL;
	struct stack_list stacks = { 0 };

	stacks_read(&stacks, job, &model->clocks, true);
	evidence_reduce(events);
	if (counters)
		evidence_reduce(counters);
	if (comm_is_root(job->trace->comm)) {
		struct evidence *evidence = counters ? combine(events, counters) : events;

		evidence->stacks = stacks;
		return evidence;
	}
	stacks_free(&stacks);
	evidence_free(events);
	evidence_free(counters);
	return NULL;
}
