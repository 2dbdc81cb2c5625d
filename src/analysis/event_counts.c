/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Each thread counts by class, and the counts are merged by name afterwards. */

#include "config.h"

#include "analysis/event_counts.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/parallel.h"
#include "ctf/for_each_packet.h"

struct counts_part {
	const struct filter *filter;
	const struct ctf_origin *origins;
	uint64_t *by_class;
	int64_t first, last;
	/* Each key has a trace class's index in its upper half, and a pid in its lower half. */
	struct map processes;
	char padding[CACHE_LINE];
};

static uint64_t pid_key(size_t owner, uint64_t pid)
{
	return (uint64_t)owner << 32 | (uint32_t)pid;
}

static void count_packet(struct ctf_cursor *cursor, void *arg)
{
	struct counts_part *part = arg;
	const struct ctf_event *event = &cursor->event;
	int64_t first = part->first, last = part->last;
	uint64_t previous = UINT64_MAX;

	while (ctf_cursor_next(cursor)) {
		size_t class = event->class->index;
		const struct ctf_origin *origin = &part->origins[class];
		uint64_t pid;

		if (part->filter && filter_evaluate(part->filter, event) != FILTER_TRUE)
			continue;
		part->by_class[class]++;
		if (event->time != CTF_NO_TIME)
			first = MIN(first, event->time);
		last = MAX(last, event->time);
		pid = (uint32_t)(origin->pid ? ctf_field_integer(event, origin->pid) :
					       origin->trace_pid.integer);
		if (pid != previous && (origin->pid || origin->trace_pid.kind))
			map_add(&part->processes,
				pid_key(event->class->stream_class->trace_class->index,
					previous = pid));
	}
	part->first = first;
	part->last = last;
}

static size_t host_index(struct event_counts *counts, const struct ctf_trace_class *trace_class)
{
	return names_add(&counts->hosts, ctf_host_name(trace_class));
}

static void add_by_name(struct event_counts *counts, const struct ctf_trace *trace,
			const struct counts_part *part)
{
	for (size_t i = 0; i < trace->event_class_count; i++) {
		const struct ctf_event_class *class = trace->event_classes[i];

		if (!part->by_class[i])
			continue;
		counts->events += part->by_class[i];
		counts->by_name[names_add(&counts->names, class->name)] += part->by_class[i];
		counts->by_host[host_index(counts, class->stream_class->trace_class)] +=
			part->by_class[i];
	}
	for (size_t i = 0; i < part->processes.count; i++) {
		uint64_t key = part->processes.keys[i];

		map_add(&counts->processes,
			pid_key(host_index(counts, trace->trace_classes[key >> 32]), key));
	}
	counts->first = part->last == CTF_NO_TIME ? CTF_NO_TIME : part->first;
	counts->last = part->last;
}

static void pack_part(struct packer *packer, void *arg)
{
	struct counts_part *part = arg;
	int64_t first = (int64_t)pack_number(packer, part->first),
		last = (int64_t)pack_number(packer, part->last);
	size_t count = pack_number(packer, part->processes.count);
	uint64_t *keys = pack_items(packer, part->processes.keys, count, sizeof(*keys));

	part->first = MIN(part->first, first);
	part->last = MAX(part->last, last);
	for (size_t i = 0; i < count && is_unpacking(packer); i++)
		map_add(&part->processes, keys[i]);
}

static void add_part(struct counts_part *sum, const struct counts_part *part, size_t classes)
{
	for (size_t i = 0; i < classes; i++)
		sum->by_class[i] += part->by_class[i];
	for_each(key, part->processes.keys, part->processes.count)
		map_add(&sum->processes, *key);
	sum->first = MIN(sum->first, part->first);
	sum->last = MAX(sum->last, part->last);
}

void event_counts_collect(struct event_counts *counts, struct ctf_reading *reading,
			  const struct filter *filter)
{
	const struct ctf_trace *trace = reading->trace;
	struct counts_part *parts = memory_resize(NULL, reading->threads, sizeof(*parts));
	struct ctf_origin *origins = ctf_origins(trace);

	*counts = (struct event_counts){
		.bytes = comm_sum(trace->comm, trace->bytes),
		.streams = comm_sum(trace->comm, trace->stream_count),
		.by_name = memory_zalloc(trace->event_class_count, sizeof(uint64_t)),
		.by_host = memory_zalloc(trace->trace_class_count, sizeof(uint64_t))
	};
	for (unsigned int i = 0; i < reading->threads; i++)
		parts[i] = (struct counts_part){
			filter, origins,
			memory_zalloc(trace->event_class_count + CACHE_LINE / sizeof(uint64_t),
				      sizeof(uint64_t)),
			.first = INT64_MAX, .last = CTF_NO_TIME
		};
	ctf_for_each_packet(reading, count_packet, parts, sizeof(*parts));
	for (unsigned int i = 1; i < reading->threads; i++)
		add_part(parts, &parts[i], trace->event_class_count);
	comm_allreduce_sum(trace->comm, parts->by_class, trace->event_class_count);
	comm_reduce(trace->comm, NULL, pack_part, parts);
	ctf_allreduce_losses(reading);
	add_by_name(counts, trace, parts);
	for (unsigned int i = 0; i < reading->threads; i++) {
		free(parts[i].by_class);
		map_free(&parts[i].processes);
	}
	free(origins);
	free(parts);
}

void event_counts_free(struct event_counts *counts)
{
	names_free(&counts->names);
	names_free(&counts->hosts);
	map_free(&counts->processes);
	free(counts->by_name);
	free(counts->by_host);
}
