/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Groups the metadata files of a trace by host name and by the origin of their clocks. */

#include "config.h"

#include "model/topology/hosts.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/compare.h"

/* What one metadata file says about its host and its events. */
struct trace_class_info {
	const struct ctf_trace_class *trace_class;
	const char *name;
	int64_t origin;
	struct enabled_events enabled;
};

static int by_host(const void *left, const void *right)
{
	const struct trace_class_info *a = left, *b = right;

	return strverscmp(a->name, b->name)					       ?:
		       COMPARE(a->trace_class->owner_rank, b->trace_class->owner_rank) ?:
		       COMPARE(a->origin, b->origin);
}

/* Returns false if the trace class has no event that the model reads. */
static bool read_class_info(const struct ctf_trace_class *trace_class,
			    struct trace_class_info *info)
{
	*info = (struct trace_class_info){ trace_class, ctf_host_name(trace_class), .origin = 0 };
	enabled_events_add(&info->enabled, trace_class);
	for_each(event, trace_class->event_classes, trace_class->event_class_count)
		if (event->stream_class->clock_class)
			info->origin = event->stream_class->clock_class->origin_ns;
	return info->enabled.any;
}

static bool is_counters_session(const struct trace_class_info *info)
{
	return info->enabled.counters && !info->enabled.snapshot;
}

/*
 * With a flight recorder, the counters have a session of their own, which also has all setup
 * events. This marks the host's other trace classes, whose setup events are then repeats.
 */
static void find_repeated_setup(struct job *job, const struct trace_class_info *infos, size_t count,
				const size_t *host_numbers)
{
	bool *has_counters_session = memory_zalloc(job->host_count + 1, sizeof(bool));

	for_each(info, infos, count)
		has_counters_session[host_numbers[info->trace_class->index]] |=
			is_counters_session(info);
	for_each(info, infos, count)
		job->repeats_setup[info->trace_class->index] =
			has_counters_session[host_numbers[info->trace_class->index]] &&
			!is_counters_session(info);
	free(has_counters_session);
}

/*
 * If one host name has clocks whose origins are over a second apart, they are two boots or two
 * machines, and count as two hosts.
 */
void hosts_find(struct job *job)
{
	const struct ctf_trace *trace = job->trace;
	struct trace_class_info *infos =
		memory_resize(NULL, trace->trace_class_count, sizeof(*infos));
	size_t *host_numbers = memory_zalloc(trace->trace_class_count, sizeof(*host_numbers)),
	       count = 0;
	struct host *host = NULL;

	for (size_t i = 0; i < trace->trace_class_count; i++)
		count += read_class_info(trace->trace_classes[i], &infos[count]);
	qsort(infos, count, sizeof(*infos), by_host);
	for_each(info, infos, count) {
		if (!host || strcmp(host->name, info->name) != 0 ||
		    host->reader_rank != info->trace_class->owner_rank ||
		    (uint64_t)info->origin - host->origin > SECOND) {
			host = arena_push(&job->arena, job->hosts, job->host_count);
			*host = (struct host){ info->name, job->host_count - 1, info->origin,
					       info->trace_class->owner_rank, .sync_error = -1 };
		}
		host->has_packets |= info->enabled.packet_arrivals;
		host->has_trace_without_counters |= !info->enabled.counters;
		host_numbers[info->trace_class->index] = job->host_count;
	}
	for_each(stream, trace->streams, trace->stream_count) {
		size_t number = host_numbers[stream->files->trace_class->index];

		host = number ? &job->hosts[number - 1] : NULL;
		if (host)
			*arena_push(&job->arena, host->streams, host->stream_count) = stream;
	}
	job->repeats_setup = arena_alloc(&job->arena, trace->trace_class_count * sizeof(bool));
	if (job->enabled.snapshot)
		find_repeated_setup(job, infos, count, host_numbers);
	free(host_numbers);
	free(infos);
}

size_t hosts_count(struct ctf_trace *trace)
{
	struct job job = { .trace = trace };

	hosts_find(&job);
	arena_free(&job.arena);
	return job.host_count;
}
