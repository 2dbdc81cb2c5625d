/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Divides a trace's streams among hosts, and reads the directory from them. */

#include "config.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/compare.h"
#include "model/topology/objects.h"
#include "model/topology/size_limit.h"

/* What one layout holds. */
struct member {
	const struct ctf_layout *layout;
	const char *name;
	int64_t origin;
	/* A bit for each enum event_kind. */
	uint64_t kinds;
};

static int by_host(const void *left, const void *right)
{
	const struct member *a = left, *b = right;

	return strverscmp(a->name, b->name)			     ?:
		       COMPARE(a->layout->reader, b->layout->reader) ?:
								       COMPARE(a->origin, b->origin);
}

/* Returns false if it has no event for the model. */
static bool describe(const struct job *job, const struct ctf_layout *layout, struct member *member)
{
	*member = (struct member){ .name = ctf_host_name(layout) };
	for (const struct ctf_event_class *class = layout->events;
	     class < layout->events + layout->event_count; class ++) {
		if (!job->shapes[class->index])
			continue;
		member->layout = layout;
		member->origin = class->stream->clock->origin_ns;
		member->kinds |= UINT64_C(1) << job->shapes[class->index]->kind;
	}
	return member->layout;
}

static bool is_of_whole_run(const struct member *member)
{
	return member->kinds >> EV_COUNT & 1 && !(member->kinds >> EV_SNAPSHOT & 1);
}

/*
 * Beside a flight recorder, counters have a session of their own, with all setup events. Some have
 * nothing that tells a copy, so those are not read from the snapshots too.
 */
static void drop_copies(struct job *job, const struct member *members, size_t count,
			const size_t *numbers)
{
	bool *has_whole_run = memory_zalloc(job->host_count + 1, sizeof(bool));

	for_each(member, members, count)
		has_whole_run[numbers[member->layout->index]] |= is_of_whole_run(member);
	for_each(member, members, count) {
		if (!has_whole_run[numbers[member->layout->index]] || is_of_whole_run(member))
			continue;
		for_each(each, member->layout->events, member->layout->event_count) {
			const struct shape **shape = &job->shapes[each->index];

			if (*shape && ((*shape)->kind == EV_PIN || (*shape)->kind == EV_CLOSED))
				*shape = NULL;
		}
	}
	free(has_whole_run);
}

/* One name with clocks that started at other times is two boots, or two machines. */
static void find_hosts(struct job *job)
{
	const struct ctf_trace *trace = job->trace;
	struct member *members = memory_resize(NULL, trace->layout_count, sizeof(*members));
	size_t *numbers = memory_zalloc(trace->layout_count, sizeof(*numbers)), count = 0;
	struct host *host = NULL;

	for (size_t i = 0; i < trace->layout_count; i++)
		count += describe(job, trace->layouts[i], &members[count]);
	qsort(members, count, sizeof(*members), by_host);
	for_each(member, members, count) {
		if (!host || strcmp(host->name, member->name) != 0 ||
		    host->reader_rank != member->layout->reader ||
		    (uint64_t)member->origin - host->origin > SECOND) {
			host = arena_push(&job->arena, job->hosts, job->host_count);
			*host = (struct host){ member->name, job->host_count - 1, member->origin,
					       member->layout->reader, .sync_error = -1 };
		}
		host->has_packets |= member->kinds >> EV_ARRIVAL & 1;
		host->has_trace_without_counters |= !(member->kinds >> EV_COUNT & 1);
		numbers[member->layout->index] = job->host_count;
	}
	for_each(stream, trace->streams, trace->stream_count) {
		size_t number = numbers[stream->files->layout->index];

		host = number ? &job->hosts[number - 1] : NULL;
		if (host)
			*arena_push(&job->arena, host->streams, host->stream_count) = stream;
	}
	if (job_shows(job, EV_SNAPSHOT))
		drop_copies(job, members, count, numbers);
	free(numbers);
	free(members);
}

/*
 * Packet headers alone tell of losses, so this decodes no event. Those before a size limit do not
 * count, since only the state of idle endpoints is carried across it.
 */
static bool has_losses(const struct job *job)
{
	struct ctf_reading reading = CTF_WHOLE(job->trace);
	struct ctf_packet packet;

	for_each(host, job->hosts, job->host_count) {
		reading.begin = host->limit_time ?: INT64_MIN;
		for (size_t i = 0; i < host->stream_count; i++) {
			struct ctf_walker walker = { .reading = &reading,
						     .stream = host->streams[i] };

			while (ctf_walker_next(&walker, &packet))
				;
			ctf_window_free(&walker.window);
		}
	}
	ctf_pool_losses(&reading);
	return reading.lost_events || reading.lost_packets || job->trace->warnings;
}

static void read_directory(struct job *job)
{
	bool *wanted = memory_zalloc(job->trace->class_count, sizeof(bool));
	struct ctf_reading reading = CTF_WHOLE(job->trace);
	struct qp_list ends = { 0 };

	for (size_t i = 0; i < job->trace->class_count; i++) {
		enum event_kind kind = job->shapes[i] ? job->shapes[i]->kind : EV_NONE;

		wanted[i] = job->is_upstream ? kind == EV_CLASSIC_CALL || kind == EV_RDM_CALL :
					       kind && kind < EV_BEGIN;
	}
	reading.wanted = wanted;
	for_each(host, job->hosts, job->host_count) {
		if (!job_reads(job, host))
			continue;
		setup_read(job, host, &reading, &ends);
		if (host->limit_time)
			limit_read_counters(job, host);
	}
	roster_complete(job, &ends);
	ranks_count(job);
	peers_settle(job, &ends);
	free(wanted);
}

bool job_open(struct job *job, struct ctf_trace *trace, struct errmsg *errmsg)
{
	*job = (struct job){ .trace = trace };
	job->shapes = shapes_of(job->trace, &job->arena);
	for (size_t i = 0; i < trace->class_count; i++)
		job->kinds |= job->shapes[i] ? UINT64_C(1) << job->shapes[i]->kind : 0;
	job->is_upstream = !(job->kinds & ((UINT64_C(2) << EV_FAILURE) - 1));
	find_hosts(job);
	read_directory(job);
	for_each(host, job->hosts, job->host_count)
		job->is_limited |= host->limit_time;
	job->has_losses_midway |= has_losses(job) || (job->is_limited && !job->is_snapshot);
	job->is_lossy |= job->has_losses_midway || job->is_limited;
	if (!job->is_upstream || job->endpoint_count)
		return true;
	if (job->host_count)
		errmsg_set(
			errmsg,
			"the trace does not say which process made which call: record it after "
			"`lttng add-context --userspace --type vpid --type vtid`, with the events efa:* and efa_rdm:*");
	else
		errmsg_set(
			errmsg,
			"the trace has no events of libfabric's EFA provider: `efa-trace record` makes "
			"one that has, and `efa-trace info` says what this one holds");
	job_close(job);
	return false;
}

bool job_shows_packets(const struct job *job)
{
	for (size_t i = 0; i < job->endpoint_count; i++)
		if (job->endpoints[i]->has_packets)
			return true;
	return !job->endpoint_count && job_shows(job, EV_POST);
}

bool job_has_counters(const struct job *job)
{
	for_each(host, job->hosts, job->host_count)
		if (host->sample_interval)
			return job_shows(job, EV_COUNT);
	return job_has_only_counters(job) || (job->uses_final_samples && job_shows(job, EV_LIMIT) &&
					      job_shows(job, EV_COUNT) && !job->is_snapshot);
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

void job_close(struct job *job)
{
	for (size_t i = 0; i < job->host_count; i++)
		hash_table_free(&job->hosts[i].objects, NULL);
	hash_table_free(&job->by_address, NULL);
	hash_table_free(&job->queue_pairs, NULL);
	names_free(&job->left_out);
	arena_free(&job->arena);
}
