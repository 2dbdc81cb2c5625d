/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The columns that every event has, in `dump`, `path` and SQL. */

#ifndef TABLES_EVENTS_H
#define TABLES_EVENTS_H

#include "output/format/table.h"

struct event_row {
	const struct ctf_event *event;
	/* From ctf_origins(). */
	const struct ctf_origin *origins;
};

/* Its rows are struct event_row. */
extern const struct table events_table;

/* `path` reorders events, so its rows keep copies of their values. */
struct path_event_row {
	/* When the event happened, by event_time_of(). */
	int64_t time;
	/* The time since the row before. The first row has no value. */
	struct ctf_value step;
	/* The time since the first row. */
	int64_t total;
	/* For text: the event as `dump` prints it, without its times. */
	struct ctf_value line;
	/* For CSV and JSON: a value for each column of events_table. */
	struct ctf_value cells[];
};

extern const struct table path_events_table;

#endif /* TABLES_EVENTS_H */
