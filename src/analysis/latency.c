/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Pairs events in order of time. */

#include "config.h"

#include "analysis/latency.h"

#include <stdlib.h>

#include "analysis/waiting.h"
#include "ctf/merge.h"

#define NO_GROUP UINT32_MAX

struct pairing {
	struct latency *latency;
	const struct latency_question *question;
	struct waiting waiting;
	/* A pair must be slower than this to be kept. */
	int64_t threshold;
	struct buffer scratch, text;
};

static uint32_t group_of(struct pairing *pairing, const struct ctf_event *event)
{
	struct names *groups = &pairing->latency->groups;
	struct ctf_value value = reference_value(pairing->question->by, event, &pairing->scratch);
	const char *name;

	pairing->text.len = 0;
	pairing->question->describe(&value, &pairing->text);
	name = buffer_text(&pairing->text);
	if (names_count(groups) >= LATENCY_GROUPS_MAX &&
	    names_find(groups, name) == names_count(groups))
		name = "(others)";
	return names_add(groups, name);
}

static int slowest_first(const void *left, const void *right)
{
	const struct slow_pair *a = left, *b = right;

	return (a->duration < b->duration) - (a->duration > b->duration) ?:
		       (a->from > b->from) - (a->from < b->from);
}

/* The list fills to twice its size between two cuts. */
static void cut_slowest(struct pairing *pairing)
{
	struct latency *latency = pairing->latency;
	size_t keep = pairing->question->keep;

	qsort(latency->slowest, latency->slow_count, sizeof(*latency->slowest), slowest_first);
	for (; latency->slow_count > keep; free(latency->slowest[latency->slow_count].key))
		pairing->threshold = latency->slowest[--latency->slow_count].duration;
}

static void keep_slow(struct pairing *pairing, const struct ctf_event *event, struct slow_pair pair)
{
	const struct latency_question *question = pairing->question;
	struct latency *latency = pairing->latency;

	pairing->text.len = 0;
	for (size_t i = 0; i < question->key->count; i++) {
		struct ctf_value value = key_value(question->key, i, TO, event, &pairing->scratch);

		buffer_put(&pairing->text, i ? "," : "");
		question->describe(&value, &pairing->text);
	}
	pair.key = text_format("%s", buffer_text(&pairing->text));
	latency->slowest[latency->slow_count++] = pair;
	if (latency->slow_count > 2 * question->keep)
		cut_slowest(pairing);
}

static void count_pair(struct pairing *pairing, const struct waiter *first,
		       const struct ctf_event *event)
{
	struct latency *latency = pairing->latency;
	int64_t duration = (int64_t)((uint64_t)event->time - (uint64_t)first->time);
	uint32_t group = first->group;

	durations_add(&latency->all, duration);
	if (pairing->question->by) {
		group = group == NO_GROUP ? group_of(pairing, event) : group;
		durations_add(&latency->by_group[group], duration);
	}
	latency->over_count += duration > pairing->question->over;
	if (duration > pairing->threshold)
		keep_slow(pairing, event, (struct slow_pair){ first->time, duration, NULL, group });
}

static void take_second(struct pairing *pairing, const struct ctf_event *event, uint32_t open)
{
	const struct latency_question *question = pairing->question;
	struct fingerprint key;
	struct waiter first;

	if (!key_fingerprint(question->key, TO, event, &key, &pairing->scratch) ||
	    !waiting_take(&pairing->waiting, key, question->oldest_first, &first)) {
		pairing->latency->unmatched[TO] += open != FILTER_FAILED;
		return;
	}
	pairing->latency->unmatched[FROM] -= first.kind != FILTER_FAILED;
	if (first.kind != FILTER_FAILED && open != FILTER_FAILED && !(first.kind & open))
		count_pair(pairing, &first, event);
}

static void take_first(struct pairing *pairing, const struct ctf_event *event, uint32_t open)
{
	const struct latency_question *question = pairing->question;
	struct waiter first = { .time = event->time, .kind = open, .group = NO_GROUP };
	struct fingerprint key;

	pairing->latency->unmatched[FROM] += open != FILTER_FAILED;
	if (!key_fingerprint(question->key, FROM, event, &key, &pairing->scratch))
		return;
	if (question->by && open != FILTER_FAILED && reference_is_in(question->by, event->class))
		first.group = group_of(pairing, event);
	waiting_add(&pairing->waiting, key, first);
}

void latency_measure(struct latency *latency, struct ctf_reading *reading,
		     const struct latency_question *question)
{
	struct pairing pairing = { .latency = latency,
				   .question = question,
				   .threshold = question->over };
	struct ctf_merge *merge = ctf_merge_open(reading);

	*latency = (struct latency){
		.by_group = memory_zeros(question->by ? LATENCY_GROUPS_MAX + 1 : 0,
					 sizeof(struct durations)),
		.slowest = memory_resize(NULL, 2 * question->keep + 1, sizeof(struct slow_pair)),
	};
	for (const struct ctf_event *event; (event = ctf_merge_next(merge));) {
		uint32_t open = filter_open_parts(question->filter, event);

		/* In this order, an event that is of both kinds pairs with the one before it. */
		if (question->classes[TO][event->class->index])
			take_second(&pairing, event, open);
		if (question->classes[FROM][event->class->index])
			take_first(&pairing, event, open);
	}
	cut_slowest(&pairing);
	latency->given_up = pairing.waiting.given_up;
	ctf_merge_close(merge);
	waiting_free(&pairing.waiting);
	buffer_free(&pairing.scratch);
	buffer_free(&pairing.text);
}

void latency_free(struct latency *latency)
{
	for (size_t i = 0; i < names_count(&latency->groups); i++)
		histogram_free(&latency->by_group[i].histogram);
	for (size_t i = 0; i < latency->slow_count; i++)
		free(latency->slowest[i].key);
	histogram_free(&latency->all.histogram);
	names_free(&latency->groups);
	free(latency->by_group);
	free(latency->slowest);
}
