/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* For each key, its message's latest event is pending. */

#include "config.h"

#include "analysis/path_steps.h"

#include <stdlib.h>

#include "analysis/event_time.h"
#include "analysis/pending_events.h"
#include "base/compare.h"
#include "ctf/merge.h"

static int64_t between(int64_t from, int64_t to)
{
	return (int64_t)((uint64_t)to - (uint64_t)from);
}

/* `kinds` gives the index in steps->each for each pair of event names. */
static void count_step(struct path_steps *steps, struct map *kinds,
		       const struct pending_event *latest, uint32_t name, int64_t time)
{
	uint64_t kind = (uint64_t)latest->name << 32 | name;
	struct path_step *step;

	if (kinds->count == PATH_STEPS_MAX && map_find(kinds, kind) == PATH_STEPS_MAX) {
		steps->left_out++;
		return;
	}
	step = &steps->each[map_add(kinds, kind)];
	steps->count = kinds->count;
	step->from = steps->names.each[latest->name];
	step->to = steps->names.each[name];
	step->offset_sum += between(latest->first_time, time);
	histogram_add(&step->durations, between(latest->time, time));
}

static int by_offset(const void *left, const void *right)
{
	const struct path_step *a = left, *b = right;
	__int128 first = a->offset_sum / a->durations.count;
	__int128 second = b->offset_sum / b->durations.count;

	return COMPARE(first, second) ?: strcmp(a->from, b->from) ?: strcmp(a->to, b->to);
}

void path_steps_measure(struct path_steps *steps, struct ctf_reading *reading,
			const struct filter *filter, const struct key *key, const bool *starts)
{
	const struct ctf_trace *trace = reading->trace;
	uint32_t *names = memory_resize(NULL, trace->event_class_count, sizeof(*names));
	struct ctf_merge *merge = ctf_merge_open(reading);
	struct event_time_fields *time_fields = event_time_fields_find(trace);
	struct pending_events pending = { 0 };
	struct buffer scratch = { 0 };
	struct map kinds = { 0 };

	*steps = (struct path_steps){ .each = memory_zalloc(PATH_STEPS_MAX,
							    sizeof(struct path_step)) };
	for (size_t i = 0; i < trace->event_class_count; i++)
		names[i] = names_add(&steps->names, trace->event_classes[i]->name);
	for (const struct ctf_event *event; (event = filter_next(filter, merge));) {
		uint32_t name = names[event->class->index];
		int64_t time = event_time_of(time_fields, event);
		struct fingerprint fingerprint;
		struct pending_event latest;
		bool known;

		if (!key_fingerprint(key, 0, event, &fingerprint, &scratch))
			continue;
		known = pending_events_remove(&pending, fingerprint, false, &latest);
		if (starts ? starts[event->class->index] : !known || latest.first_name == name) {
			latest = (struct pending_event){ .first_name = name, .first_time = time };
			steps->messages++;
		} else if (known) {
			count_step(steps, &kinds, &latest, name, time);
		} else {
			continue;
		}
		latest.time = time;
		latest.name = name;
		pending_events_add(&pending, fingerprint, latest);
	}
	qsort(steps->each, steps->count, sizeof(*steps->each), by_offset);
	steps->evicted = pending.evicted;
	ctf_merge_close(merge);
	pending_events_free(&pending);
	buffer_free(&scratch);
	map_free(&kinds);
	free(time_fields);
	free(names);
}

void path_steps_free(struct path_steps *steps)
{
	for (size_t i = 0; i < steps->count; i++)
		histogram_free(&steps->each[i].durations);
	free(steps->each);
	names_free(&steps->names);
}
