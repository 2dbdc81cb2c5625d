/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Each pass has a reading of its own, since a query may scan several tables at once. */

#include "config.h"

#include "sql/source.h"

#include <stdlib.h>
#include <sys/param.h>

void sql_pass_begin(struct sql_pass *pass, struct sql_source *source, const struct sql_table *table)
{
	const struct sql_schema *schema = &source->schema;
	const struct ctf_reading *bounds = source->reading;
	bool *wanted = memory_resize(NULL, bounds->trace->event_class_count, sizeof(bool));

	for (size_t i = 0; i < bounds->trace->event_class_count; i++)
		wanted[i] = (!bounds->wanted || bounds->wanted[i]) &&
			    (!table->event || &schema->tables[schema->classes[i].table] == table);
	*pass = (struct sql_pass){
		.source = source,
		.reading = { bounds->trace, bounds->begin, bounds->end, wanted, .threads = 1 },
		.wanted = wanted,
	};
}

const struct ctf_event *sql_pass_next(struct sql_pass *pass)
{
	pass->merge = pass->merge ?: ctf_merge_open(&pass->reading);
	atomic_store_explicit(&pass->source->reading->bytes_done, pass->reading.bytes_done,
			      memory_order_relaxed);
	return filter_next(pass->source->filter, pass->merge);
}

void sql_pass_end(struct sql_pass *pass)
{
	struct ctf_reading *all = pass->source ? pass->source->reading : NULL;

	if (pass->merge)
		ctf_merge_close(pass->merge);
	if (all) {
		all->lost_events = MAX(all->lost_events, pass->reading.lost_events);
		all->lost_packets = MAX(all->lost_packets, pass->reading.lost_packets);
	}
	free(pass->wanted);
	*pass = (struct sql_pass){ 0 };
}
