/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Registrations of memory. Setup repeats those that are open, so each is told of when it closes.
 */

#include "config.h"

#include "model/topology/objects.h"
#include "model/fabric/replay.h"

static void emit_in_range(const struct host_replay *replay, const struct region *region)
{
	if (emitter_in_range(&replay->emitter,
			     region->begin == NO_TIME ? region->closed : region->begin))
		emit_region(&replay->emitter, region);
}

static void on_region(void *state, const struct event *event)
{
	struct host_replay *replay = state;
	uint64_t key = field(event, F_domain);
	struct region *kept = hash_table_remove(&replay->regions, key, field(event, F_region));
	struct region region = {
		.domain = host_object(replay->host, OBJECT_DOMAIN, field(event, F_domain), 0),
		.number = field(event, F_region),
		.address = field(event, F_addr),
		.bytes = field(event, F_len),
		.access = field(event, F_access),
		.key = field(event, F_key),
		.begin = past_time(replay, event, field(event, F_time)),
		.duration = time_clamp(field_duration(event)),
		.closed = NO_TIME,
		.memory = field(event, F_memory),
	};

	if (region.domain && event->binding->kind == EV_REGION) {
		kept = memory_resize(kept, 1, sizeof(*kept));
		*kept = region;
		hash_table_put(&replay->regions, key, region.number, kept);
		return;
	}
	region.closed = region.begin;
	region.begin = kept ? kept->begin : NO_TIME;
	region.duration = kept ? kept->duration : NO_TIME;
	if (region.domain)
		emit_in_range(replay, &region);
	free(kept);
}

static const struct event_rule rules[] = {
	{ "efa:setup_region", on_region, .kind = EV_REGION },
	{ "efa:setup_region_closed", on_region, .kind = EV_REGION_CLOSED },
	{ 0 },
};

const struct event_source region_source = { rules, EFA_FIELDS };

void regions_finish(struct host_replay *replay)
{
	const struct region *region;

	for (size_t at = 0; (region = hash_table_next(&replay->regions, &at));)
		emit_in_range(replay, region);
	hash_table_free(&replay->regions, free);
}
