/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Registrations of memory. Setup repeats those that are open, so each is told of when it closes.
 */

#include "config.h"

#include "model/directory.h"
#include "model/scribe.h"

static void report(const struct scribe *scribe, const struct region *region)
{
	if (outlet_wants(&scribe->outlet,
			 region->begin == NO_TIME ? region->closed : region->begin))
		scribe->outlet.sink->region(scribe->outlet.part, region);
}

void regions_take(struct scribe *scribe, const struct event *event)
{
	uint64_t key = field(event, F_domain);
	struct region *kept = hash_table_remove(&scribe->regions, key, field(event, F_region));
	struct region region = {
		.domain = host_object(scribe->host, OBJECT_DOMAIN, field(event, F_domain), 0),
		.number = field(event, F_region),
		.address = field(event, F_addr),
		.bytes = field(event, F_len),
		.access = field(event, F_access),
		.key = field(event, F_key),
		.begin = moment(scribe, event, field(event, F_time)),
		.duration = clock_within(event_duration(event)),
		.closed = NO_TIME,
		.memory = field(event, F_memory),
	};

	if (region.domain && event->shape->kind == EV_REGION) {
		kept = memory_resize(kept, 1, sizeof(*kept));
		*kept = region;
		hash_table_put(&scribe->regions, key, region.number, kept);
		return;
	}
	region.closed = region.begin;
	region.begin = kept ? kept->begin : NO_TIME;
	region.duration = kept ? kept->duration : NO_TIME;
	if (region.domain)
		report(scribe, &region);
	free(kept);
}

void regions_finish(struct scribe *scribe)
{
	const struct region *region;

	for (size_t at = 0; (region = hash_table_next(&scribe->regions, &at));)
		report(scribe, region);
	hash_table_free(&scribe->regions, free);
}
