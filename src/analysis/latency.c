/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Feeds the events to the pairing, and merges the results of all ranks. */

#include "config.h"

#include "analysis/latency.h"

#include <stdlib.h>

#include "analysis/pairing.h"
#include "analysis/pairing_exchange.h"
#include "ctf/merge.h"

static void pair_own_events(struct pairing *pairing, struct ctf_reading *reading)
{
	struct ctf_merge *merge = ctf_merge_open(reading);
	struct pairing_entry entry;

	for (const struct ctf_event *event; (event = ctf_merge_next(merge));) {
		pairing_read(pairing, event, &entry);
		pairing_add(pairing, &entry);
	}
	ctf_merge_close(merge);
}

static void pack_groups(struct packer *packer, struct pairing *pairing)
{
	struct latency *latency = pairing->latency;

	for (size_t i = 0, count = pack_number(packer, names_count(&latency->groups)); i < count;
	     i++) {
		const char *name = is_unpacking(packer) ? NULL : latency->groups.each[i];

		pack_string(packer, &name);
		histogram_pack(packer, &latency->by_group[pairing_group(pairing, name)]);
	}
}

static void pack_slowest(struct packer *packer, struct pairing *pairing)
{
	const struct latency *latency = pairing->latency;

	for (size_t i = 0, count = pack_number(packer, latency->slow_count); i < count; i++) {
		struct slow_pair pair =
			is_unpacking(packer) ? (struct slow_pair){ 0 } : latency->slowest[i];
		const char *key = pair.key, *group = key && pairing->query->by ?
							     latency->groups.each[pair.group] :
							     NULL;

		pack_value(packer, pair);
		pack_string(packer, &key);
		pack_string(packer, &group);
		if (!is_unpacking(packer))
			continue;
		pair.key = text_format("%s", key);
		pair.group = group ? pairing_group(pairing, group) : pair.group;
		pairing_keep_slow(pairing, pair);
	}
}

static void pack_latency(struct packer *packer, void *arg)
{
	struct pairing *pairing = arg;
	struct latency *latency = pairing->latency;

	pack_sum(packer, &latency->unmatched[FROM]);
	pack_sum(packer, &latency->unmatched[TO]);
	pack_sum(packer, &latency->over_count);
	pack_sum(packer, &latency->evicted);
	histogram_pack(packer, &latency->all);
	pack_groups(packer, pairing);
	pack_slowest(packer, pairing);
}

void latency_measure(struct latency *latency, struct ctf_reading *reading,
		     const struct latency_query *query)
{
	const struct comm *comm = reading->trace->comm;
	struct pairing pairing = { latency, query, event_time_fields_find(reading->trace),
				   .cutoff.duration = query->over };

	*latency = (struct latency){
		.by_group = memory_zalloc(query->by ? LATENCY_GROUPS_MAX + 1 : 0,
					  sizeof(struct histogram)),
		.slowest = memory_resize(NULL, 2 * query->keep + 1, sizeof(struct slow_pair)),
	};
	if (comm->size == 1 || key_implies_reader(query->key, reading->trace))
		pair_own_events(&pairing, reading);
	else
		pairing_exchange_run(&pairing, reading);
	latency->evicted = pairing.pending.evicted;
	comm_reduce(comm, NULL, pack_latency, &pairing);
	ctf_allreduce_losses(reading);
	pairing_trim(&pairing);
	pending_events_free(&pairing.pending);
	buffer_free(&pairing.scratch);
	buffer_free(&pairing.text);
	free(pairing.time_fields);
}

void latency_free(struct latency *latency)
{
	for (size_t i = 0; i < names_count(&latency->groups); i++)
		histogram_free(&latency->by_group[i]);
	for (size_t i = 0; i < latency->slow_count; i++)
		free(latency->slowest[i].key);
	histogram_free(&latency->all);
	names_free(&latency->groups);
	free(latency->by_group);
	free(latency->slowest);
}
