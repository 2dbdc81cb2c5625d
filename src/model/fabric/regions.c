/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A state dump repeats the event of each region that is open. To emit each region once, this file
 * keeps it until it closes, or until the trace ends.
 */

#include "config.h"

#include "model/fabric/regions.h"

#include <stdlib.h>

#include "model/fabric/times.h"
#include "model/topology/objects.h"

static void emit_in_range(const struct host_replay *replay, const struct region *region)
{
	if (emitter_in_range(&replay->emitter,
			     region->begin == NO_TIME ? region->closed : region->begin))
		emit_region(&replay->emitter, region);
}

/* `begin` and `duration` are those of the event's call, which registers or closes the region. */
static struct region read_region(const struct host_replay *replay, const struct event *event)
{
	return (struct region){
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
}

/* Returns NULL if the region is not known to be open. The caller frees the result. */
static struct region *remove_open_region(struct host_replay *replay, const struct event *event)
{
	return hash_table_remove(&replay->regions, field(event, F_domain), field(event, F_region));
}

static void on_region(void *state, const struct event *event)
{
	struct host_replay *replay = state;
	struct region region = read_region(replay, event);

	free(remove_open_region(replay, event));
	if (region.domain)
		hash_table_put(&replay->regions, field(event, F_domain), region.number,
			       memory_copy(&region, sizeof(region)));
}

static void on_region_closed(void *state, const struct event *event)
{
	struct host_replay *replay = state;
	struct region region = read_region(replay, event);
	struct region *opened = remove_open_region(replay, event);

	region.closed = region.begin;
	region.begin = opened ? opened->begin : NO_TIME;
	region.duration = opened ? opened->duration : NO_TIME;
	if (region.domain)
		emit_in_range(replay, &region);
	free(opened);
}

static const struct event_rule rules[] = {
	{ "efa:setup_region", .handle = on_region },
	{ "efa:setup_region_closed", .handle = on_region_closed },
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
