/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* An event's key and group are turned into text only when a result needs them. */

#include "config.h"

#include "analysis/pairing.h"

#include <stdlib.h>

#include "base/compare.h"

#define NO_GROUP UINT32_MAX

const char *pairing_group_text(struct pairing *pairing, const struct pairing_entry *entry)
{
	struct ctf_value value;

	if (!entry->event)
		return entry->group;
	value = field_ref_value(pairing->query->by, entry->event, &pairing->scratch);
	pairing->text.len = 0;
	pairing->query->describe(&value, &pairing->text);
	return buffer_text(&pairing->text);
}

const char *pairing_key_text(struct pairing *pairing, const struct pairing_entry *entry)
{
	const struct latency_query *query = pairing->query;

	if (!entry->event)
		return entry->key;
	pairing->text.len = 0;
	for (size_t i = 0; i < query->key->count; i++) {
		struct ctf_value value =
			key_value(query->key, i, TO, entry->event, &pairing->scratch);

		buffer_put(&pairing->text, i ? "," : "");
		query->describe(&value, &pairing->text);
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

/* The list grows to twice its final length between two calls. */
void pairing_trim(struct pairing *pairing)
{
	struct latency *latency = pairing->latency;

	qsort_r(latency->slowest, latency->slow_count, sizeof(*latency->slowest), slowest_first,
		&latency->groups);
	while (latency->slow_count > pairing->query->keep) {
		pairing->cutoff = latency->slowest[--latency->slow_count];
		free(pairing->cutoff.key);
	}
}

void pairing_keep_slow(struct pairing *pairing, struct slow_pair pair)
{
	struct latency *latency = pairing->latency;

	latency->slowest[latency->slow_count++] = pair;
	if (latency->slow_count > 2 * pairing->query->keep)
		pairing_trim(pairing);
}

static void count_pair(struct pairing *pairing, const struct pending_event *first,
		       const struct pairing_entry *second)
{
	struct latency *latency = pairing->latency;
	struct slow_pair pair = { first->time,
				  (int64_t)((uint64_t)second->time - (uint64_t)first->time), NULL,
				  first->group };

	histogram_add(&latency->all, pair.duration);
	if (pairing->query->by) {
		if (pair.group == NO_GROUP)
			pair.group = pairing_group(pairing, pairing_group_text(pairing, second));
		histogram_add(&latency->by_group[pair.group], pair.duration);
	}
	if (pair.duration <= pairing->query->over)
		return;
	latency->over_count++;
	if (compare_times(&pair, &pairing->cutoff) > 0)
		return;
	pair.key = text_format("%s", pairing_key_text(pairing, second));
	pairing_keep_slow(pairing, pair);
}

static void handle_to(struct pairing *pairing, const struct pairing_entry *second)
{
	uint32_t unknown_conjuncts = second->unknown_conjuncts;
	struct pending_event first;

	if (!second->has_key[TO] || !pending_events_remove(&pairing->pending, second->keys[TO],
							   pairing->query->oldest_first, &first)) {
		pairing->latency->unmatched[TO] += unknown_conjuncts != FILTER_REJECTED;
		return;
	}
	pairing->latency->unmatched[FROM] -= first.unknown_conjuncts != FILTER_REJECTED;
	if (first.unknown_conjuncts != FILTER_REJECTED && unknown_conjuncts != FILTER_REJECTED &&
	    !(first.unknown_conjuncts & unknown_conjuncts))
		count_pair(pairing, &first, second);
}

static void handle_from(struct pairing *pairing, const struct pairing_entry *first)
{
	struct pending_event event = { .time = first->time,
				       .unknown_conjuncts = first->unknown_conjuncts,
				       .group = NO_GROUP };

	pairing->latency->unmatched[FROM] += first->unknown_conjuncts != FILTER_REJECTED;
	if (!first->has_key[FROM])
		return;
	if (first->has_group && first->unknown_conjuncts != FILTER_REJECTED)
		event.group = pairing_group(pairing, pairing_group_text(pairing, first));
	pending_events_add(&pairing->pending, first->keys[FROM], event);
}

void pairing_read(struct pairing *pairing, const struct ctf_event *event,
		  struct pairing_entry *entry)
{
	const struct latency_query *query = pairing->query;

	entry->event = event;
	entry->time = event_time_of(pairing->time_fields, event);
	entry->unknown_conjuncts = filter_unknown_conjuncts(query->filter, event);
	entry->has_group = query->by && field_ref_is_in(query->by, event->class);
	for (int side = FROM; side <= TO; side++) {
		entry->is[side] = query->classes[side][event->class->index];
		entry->has_key[side] =
			entry->is[side] && key_fingerprint(query->key, side, event,
							   &entry->keys[side], &pairing->scratch);
	}
}

/*
 * With this order, an event that is on both sides pairs with the event before it, and not itself.
 */
void pairing_add(struct pairing *pairing, const struct pairing_entry *entry)
{
	if (entry->is[TO])
		handle_to(pairing, entry);
	if (entry->is[FROM])
		handle_from(pairing, entry);
}
