/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The traced process takes no part in a sample, so it may be hung, stopped or dead. */

#include "config.h"

#include "record/daemon/counters/ep_sampler.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/compare.h"
#include "record/daemon/counters/stats_collector.h"

/* Samples start this far apart, so that a short job has several. */
#define FIRST_INTERVAL SECOND
/* The interval then grows to 1/N of the job's age, up to --interval. */
#define AGE_IN_INTERVALS 4

/* Each retired endpoint keeps a memory mapping, of which Linux allows some 65,000. */
#define RETIRED_MAX 8192

/*
 * The most efa:record_pending events that are written for a process when it ends. Receives that
 * accept any message have as many again, or standing buffers would leave room for nothing else.
 */
#define PENDING_MAX 256

static const struct record_settings *settings_of(const struct ep_sampler *sampler)
{
	return &sampler->processes->recording->config.settings;
}

uint64_t ep_sampler_interval(const struct ep_sampler *sampler)
{
	return settings_of(sampler)->interval ?: INTERVAL_DEFAULT;
}

static void schedule_sample(struct ep_sampler *sampler, uint64_t now)
{
	sampler->next_sample =
		now + MIN(ep_sampler_interval(sampler),
			  MAX(FIRST_INTERVAL, (now - sampler->start) / AGE_IN_INTERVALS));
}

void ep_sampler_start(struct ep_sampler *sampler, struct process_list *processes, uint64_t now)
{
	*sampler = (struct ep_sampler){ .processes = processes,
					.start = now,
					.mpi.processes = processes };
	sampler->node_stats.latest.time = processes->recording->emitter->trace_clock();
	schedule_sample(sampler, now);
	sampler->is_periodic = settings_of(sampler)->level == LEVEL_COUNTERS;
	if (!settings_have_counters(settings_of(sampler)))
		sampler->next_sample = UINT64_MAX;
}

static bool is_blocked(const struct ep_sampler *sampler)
{
	return clock_now() < sampler->blocked_until;
}

static bool has_counts(const struct efa_tp_counters *shared)
{
	return shared->posted || shared->peers_used || shared->errors_used;
}

/* Whether the trace on disk now has counters in place of the events of operations. */
static bool has_only_counters(const struct ep_sampler *sampler)
{
	return settings_of(sampler)->level == LEVEL_COUNTERS ||
	       sampler->processes->recording->past_limit.has_switched;
}

static void write_sample(struct ep_sampler *sampler, struct ep_counters *endpoint, bool is_full)
{
	struct recording *recording = sampler->processes->recording;

	if (has_counts(endpoint->shared) && has_only_counters(sampler))
		recording->node.result.flags |= RESULT_HAS_TRAFFIC;
	if (!is_blocked(sampler) && !recording->emitter->count_sample(endpoint, is_full))
		sampler->blocked_until = clock_now() + EMITTER_BLOCKED_BACKOFF;
}

static void keep_for_snapshots(struct ep_sampler *sampler, struct ep_counters *endpoint)
{
	struct ep_counters *oldest = sampler->retired;

	endpoint->next = NULL;
	*(oldest ? &sampler->newest_retired->next : &sampler->retired) = endpoint;
	sampler->newest_retired = endpoint;
	if (!oldest || sampler->retired_count < RETIRED_MAX) {
		sampler->retired_count++;
		return;
	}
	sampler->retired = oldest->next;
	sampler->has_dropped_retired = true;
	ep_counters_free(oldest);
}

/* Writes the final sample of each endpoint that is no longer open, and unlinks it. */
static void retire_finished(struct ep_sampler *sampler, struct process_counters *counters)
{
	for (struct ep_counters **link = &counters->first, *endpoint; (endpoint = *link);) {
		if (endpoint->state == COUNTERS_OPEN) {
			link = &endpoint->next;
			continue;
		}
		*link = endpoint->next;
		endpoint->retired_at = sampler->processes->recording->emitter->trace_clock();
		write_sample(sampler, endpoint, true);
		stats_add_endpoint(&counters->nic_totals[endpoint->nic_index], endpoint);
		if (settings_of(sampler)->flight && has_counts(endpoint->shared))
			keep_for_snapshots(sampler, endpoint);
		else
			ep_counters_free(endpoint);
	}
}

static bool any_closed(const struct process_counters *counters)
{
	for (const struct ep_counters *endpoint = counters->first; endpoint;
	     endpoint = endpoint->next)
		if (endpoint->shared->closed)
			return true;
	return false;
}

static void update_poll_time(const struct ep_sampler *sampler, struct job_process *process)
{
	if (pending_tables_saw_poll(&process->pending))
		process->counters.poll_time = sampler->processes->recording->emitter->trace_clock();
}

static void sample_process(struct ep_sampler *sampler, struct job_process *process, bool is_full)
{
	process_counters_refresh(&process->counters, &process->pending);
	retire_finished(sampler, &process->counters);
	for (struct ep_counters *endpoint = process->counters.first; endpoint;
	     endpoint = endpoint->next)
		write_sample(sampler, endpoint, is_full);
}

static void publish_node_stats(struct ep_sampler *sampler)
{
	const struct recording *recording = sampler->processes->recording;
	struct node_stats *node_stats = &sampler->node_stats;

	node_stats->previous = node_stats->latest;
	node_stats->latest.totals = sampler->terminated_totals;
	node_stats->process_count =
		stats_sum_processes(sampler->processes, &node_stats->latest.totals);
	node_stats->latest.time = recording->emitter->trace_clock();
	node_stats->realtime = clock_read(CLOCK_REALTIME);
	node_stats_write(&recording->config.directory, recording->node.name, node_stats);
}

void ep_sampler_tick(struct ep_sampler *sampler, uint64_t now)
{
	bool due = now >= sampler->next_sample;

	if (due)
		schedule_sample(sampler, now);
	for (struct job_process *process = sampler->processes->first; process;
	     process = process->next) {
		if (!process->counters.first)
			continue;
		update_poll_time(sampler, process);
		if (due && sampler->is_periodic) {
			sample_process(sampler, process, false);
		} else if (any_closed(&process->counters)) {
			process_counters_refresh(&process->counters, &process->pending);
			retire_finished(sampler, &process->counters);
		}
	}
	mpi_sampler_tick(&sampler->mpi, due && sampler->is_periodic);
	if (due)
		publish_node_stats(sampler);
}

static int oldest_first(const void *left, const void *right)
{
	const struct pending_copy *a = left, *b = right;

	return COMPARE(a->op.time, b->op.time);
}

static void write_pending(struct ep_sampler *sampler, const struct job_process *process)
{
	struct pending_list list = { 0 };
	size_t counts[2] = { 0 };

	pending_tables_copy(&process->pending, process->pid, &list);
	if (list.count)
		qsort(list.items, list.count, sizeof(*list.items), oldest_first);
	for (size_t i = 0; i < list.count && !is_blocked(sampler); i++) {
		uint64_t start = clock_now();

		if (counts[efa_tp_accepts_any_message(&list.items[i].op)]++ >= PENDING_MAX)
			continue;
		sampler->processes->recording->emitter->record_pending(process->pid,
								       &list.items[i].op);
		if (clock_now() > start + EMITTER_BLOCKED_TIME)
			sampler->blocked_until = clock_now() + EMITTER_BLOCKED_BACKOFF;
	}
	free(list.items);
}

void ep_sampler_write_final(struct ep_sampler *sampler, bool all)
{
	for (struct job_process *process = sampler->processes->first; process;
	     process = process->next) {
		bool has_terminated = process->state == PROCESS_TERMINATED;

		if (!process->counters.nic_count || !(has_terminated || all))
			continue;
		update_poll_time(sampler, process);
		process_counters_refresh(&process->counters, &process->pending);
		for (struct ep_counters *endpoint = process->counters.first; endpoint;
		     endpoint = endpoint->next)
			if (endpoint->state == COUNTERS_OPEN)
				endpoint->state =
					has_terminated ? COUNTERS_ENDED : COUNTERS_OUTLIVED;
		retire_finished(sampler, &process->counters);
		for_each(nic, process->counters.nic_totals, process->counters.nic_count)
			live_stats_merge(&sampler->terminated_totals, nic);
		process_counters_free(&process->counters);
		/* With a flight recorder, the snapshot has the pending operations. */
		if (has_only_counters(sampler) && !sampler->processes->recording->node.has_flight)
			write_pending(sampler, process);
	}
}

void ep_sampler_write_all(struct ep_sampler *sampler)
{
	for (struct job_process *process = sampler->processes->first; process;
	     process = process->next)
		if (process->counters.first)
			sample_process(sampler, process, true);
}

void ep_sampler_write_for_snapshot(struct ep_sampler *sampler)
{
	for (struct ep_counters *endpoint = sampler->retired; endpoint; endpoint = endpoint->next)
		write_sample(sampler, endpoint, true);
	ep_sampler_write_all(sampler);
}
