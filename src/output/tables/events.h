/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The columns that every event has, in `dump` and in SQL. */

#ifndef TABLES_EVENTS_H
#define TABLES_EVENTS_H

#include "output/format/printer.h"

enum event_column {
	EVENT_TIME,
	EVENT_HOST,
	EVENT_CPU,
	EVENT_PID,
	EVENT_TID,
	EVENT_NAME,
	EVENT_FIELDS,
	EVENT_CONTEXT,
	EVENT_COLUMNS,
};

extern const struct column event_columns[EVENT_COLUMNS];

/* The last two are JSON, which replaces what `scratch` held. */
struct ctf_value event_cell(const struct ctf_event *event, const struct ctf_origin *origins,
			    enum event_column column, struct buffer *scratch);

#endif /* TABLES_EVENTS_H */
