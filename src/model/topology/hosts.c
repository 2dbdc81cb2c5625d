/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Groups the metadata files of a trace by host name and by the origin of their clocks. */

#include "config.h"

#include "model/topology/hosts.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/compare.h"

/* What one layout holds. */
struct member {
	const struct ctf_trace_class *trace_class;
	const char *name;
	int64_t origin;
	struct enabled_events enabled;
};

static int by_host(const void *left, const void *right)
{
	const struct member *a = left, *b = right;

	return strverscmp(a->name, b->name)					       ?:
		       COMPARE(a->trace_class->owner_rank, b->trace_class->owner_rank) ?:
		       COMPARE(a->origin, b->origin);
}

/* Returns false if the layout has no event for the model. */
static bool describe(const struct ctf_trace_class *trace_class, struct member *member)
{
	*member = (struct member){ trace_class, ctf_host_name(trace_class), .origin = 0 };
	enabled_events_add(&member->enabled, trace_class);
	for_each(event, trace_class->event_classes, trace_class->event_class_count)
		if (event->stream_class->clock_class)
			member->origin = event->stream_class->clock_class->origin_ns;
	return member->enabled.any;
}

static bool is_of_whole_run(const struct member *member)
{
	return member->enabled.counters && !member->enabled.snapshot;
}

/* Beside a flight recorder, counters have a session of their own, which has all setup events too.
 */
static void find_repeated_setup(struct job *job, const struct member *members, size_t count,
				const size_t *numbers)
{
	bool *has_whole_run = memory_zalloc(job->host_count + 1, sizeof(bool));

	for_each(member, members, count)
		has_whole_run[numbers[member->trace_class->index]] |= is_of_whole_run(member);
	for_each(member, members, count)
		job->repeats_setup[member->trace_class->index] =
			has_whole_run[numbers[member->trace_class->index]] &&
			!is_of_whole_run(member);
	free(has_whole_run);
}

/* One name with clocks that started at other times is two boots, or two machines. */
void hosts_find(struct job *job)
{
	const struct ctf_trace *trace = job->trace;
	struct member *members = memory_resize(NULL, trace->trace_class_count, sizeof(*members));
	size_t *numbers = memory_zalloc(trace->trace_class_count, sizeof(*numbers)), count = 0;
	struct host *host = NULL;

	for (size_t i = 0; i < trace->trace_class_count; i++)
		count += describe(trace->trace_classes[i], &members[count]);
	qsort(members, count, sizeof(*members), by_host);
	for_each(member, members, count) {
		if (!host || strcmp(host->name, member->name) != 0 ||
		    host->reader_rank != member->trace_class->owner_rank ||
		    (uint64_t)member->origin - host->origin > SECOND) {
			host = arena_push(&job->arena, job->hosts, job->host_count);
			*host = (struct host){ member->name, job->host_count - 1, member->origin,
					       member->trace_class->owner_rank, .sync_error = -1 };
		}
		host->has_packets |= member->enabled.packet_arrivals;
		host->has_trace_without_counters |= !member->enabled.counters;
		numbers[member->trace_class->index] = job->host_count;
	}
	for_each(stream, trace->streams, trace->stream_count) {
		size_t number = numbers[stream->files->trace_class->index];

		host = number ? &job->hosts[number - 1] : NULL;
		if (host)
			*arena_push(&job->arena, host->streams, host->stream_count) = stream;
	}
	job->repeats_setup = arena_alloc(&job->arena, trace->trace_class_count * sizeof(bool));
	if (job->enabled.snapshot)
		find_repeated_setup(job, members, count, numbers);
	free(numbers);
	free(members);
}
