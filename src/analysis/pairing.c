/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* An event is put into words only once its pair is known to need them. */

#include "config.h"

#include "analysis/pairing.h"

#include <stdlib.h>

#include "base/compare.h"

#define NO_GROUP UINT32_MAX

const char *pairing_group_text(struct pairing *pairing, const struct occurrence *occurrence)
{
	struct ctf_value value;

	if (!occurrence->event)
		return occurrence->group;
	value = field_ref_value(pairing->question->by, occurrence->event, &pairing->scratch);
	pairing->text.len = 0;
	pairing->question->describe(&value, &pairing->text);
	return buffer_text(&pairing->text);
}

const char *pairing_key_text(struct pairing *pairing, const struct occurrence *occurrence)
{
	const struct latency_question *question = pairing->question;

	if (!occurrence->event)
		return occurrence->key;
	pairing->text.len = 0;
	for (size_t i = 0; i < question->key->count; i++) {
		struct ctf_value value =
			key_value(question->key, i, TO, occurrence->event, &pairing->scratch);

		buffer_put(&pairing->text, i ? "," : "");
		question->describe(&value, &pairing->text);
	}
	return buffer_text(&pairing->text);
}

uint32_t pairing_group(struct pairing *pairing, const char *name)
{
	struct names *groups = &pairing->latency->groups;

	if (names_count(groups) >= LATENCY_GROUPS_MAX &&
	    names_find(groups, name) == names_count(groups))
		name = "(others)";
	return names_add(groups, name);
}

static int compare_times(const struct slow_pair *a, const struct slow_pair *b)
{
	return COMPARE(b->duration, a->duration) ?: COMPARE(a->from, b->from);
}

static int slowest_first(const void *left, const void *right, void *groups)
{
	const struct slow_pair *a = left, *b = right;
	char **names = ((const struct names *)groups)->each;

	return compare_times(a, b)	      ?:
		       strcmp(a->key, b->key) ?:
		       a->group == b->group   ? 0 :
						strcmp(names[a->group], names[b->group]);
}

/* The list fills to twice its size between two cuts. */
void pairing_cut(struct pairing *pairing)
{
	struct latency *latency = pairing->latency;

	qsort_r(latency->slowest, latency->slow_count, sizeof(*latency->slowest), slowest_first,
		&latency->groups);
	while (latency->slow_count > pairing->question->keep) {
		pairing->bar = latency->slowest[--latency->slow_count];
		free(pairing->bar.key);
	}
}

void pairing_keep(struct pairing *pairing, struct slow_pair pair)
{
	struct latency *latency = pairing->latency;

	latency->slowest[latency->slow_count++] = pair;
	if (latency->slow_count > 2 * pairing->question->keep)
		pairing_cut(pairing);
}

static void count_pair(struct pairing *pairing, const struct waiter *first,
		       const struct occurrence *second)
{
	struct latency *latency = pairing->latency;
	struct slow_pair pair = { first->time,
				  (int64_t)((uint64_t)second->time - (uint64_t)first->time), NULL,
				  first->group };

	durations_add(&latency->all, pair.duration);
	if (pairing->question->by) {
		if (pair.group == NO_GROUP)
			pair.group = pairing_group(pairing, pairing_group_text(pairing, second));
		durations_add(&latency->by_group[pair.group], pair.duration);
	}
	if (pair.duration <= pairing->question->over)
		return;
	latency->over_count++;
	if (compare_times(&pair, &pairing->bar) > 0)
		return;
	pair.key = text_format("%s", pairing_key_text(pairing, second));
	pairing_keep(pairing, pair);
}

static void take_second(struct pairing *pairing, const struct occurrence *second)
{
	uint32_t open = second->open;
	struct waiter first;

	if (!second->has_key[TO] || !waiting_take(&pairing->waiting, second->keys[TO],
						  pairing->question->oldest_first, &first)) {
		pairing->latency->unmatched[TO] += open != FILTER_REJECTED;
		return;
	}
	pairing->latency->unmatched[FROM] -= first.kind != FILTER_REJECTED;
	if (first.kind != FILTER_REJECTED && open != FILTER_REJECTED && !(first.kind & open))
		count_pair(pairing, &first, second);
}

static void take_first(struct pairing *pairing, const struct occurrence *first)
{
	struct waiter waiter = { .time = first->time, .kind = first->open, .group = NO_GROUP };

	pairing->latency->unmatched[FROM] += first->open != FILTER_REJECTED;
	if (!first->has_key[FROM])
		return;
	if (first->has_group && first->open != FILTER_REJECTED)
		waiter.group = pairing_group(pairing, pairing_group_text(pairing, first));
	waiting_add(&pairing->waiting, first->keys[FROM], waiter);
}

void pairing_read(struct pairing *pairing, const struct ctf_event *event,
		  struct occurrence *occurrence)
{
	const struct latency_question *question = pairing->question;

	occurrence->event = event;
	occurrence->time = moment_of(pairing->moments, event);
	occurrence->open = filter_unknown_conjuncts(question->filter, event);
	occurrence->has_group = question->by && field_ref_is_in(question->by, event->class);
	for (int side = FROM; side <= TO; side++) {
		occurrence->is[side] = question->classes[side][event->class->index];
		occurrence->has_key[side] =
			occurrence->is[side] &&
			key_fingerprint(question->key, side, event, &occurrence->keys[side],
					&pairing->scratch);
	}
}

/* In this order, an event that is of both kinds pairs with the one before it. */
void pairing_take(struct pairing *pairing, const struct occurrence *occurrence)
{
	if (occurrence->is[TO])
		take_second(pairing, occurrence);
	if (occurrence->is[FROM])
		take_first(pairing, occurrence);
}
