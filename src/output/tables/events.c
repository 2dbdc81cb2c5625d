/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What the trace does not say is no value, and never 0. */

#include "config.h"

#include "output/tables/events.h"

#include "output/format/json.h"

const struct column event_columns[EVENT_COLUMNS] = {
	{ "time_ns", COLUMN_TIME }, { "host", COLUMN_PLAIN },	{ "cpu", COLUMN_PLAIN },
	{ "pid", COLUMN_PLAIN },    { "tid", COLUMN_PLAIN },	{ "name", COLUMN_PLAIN },
	{ "fields", COLUMN_JSON },  { "context", COLUMN_JSON },
};

struct ctf_value event_cell(const struct ctf_event *event, const struct ctf_origin *origins,
			    enum event_column column, struct buffer *scratch)
{
	const struct ctf_origin *origin = &origins[event->class->index];

	switch (column) {
	case EVENT_TIME:
		return event->time == CTF_NO_TIME ? (struct ctf_value){ 0 } :
						    value_signed(event->time);
	case EVENT_HOST:
		return origin->host;
	case EVENT_CPU:
		return ctf_origin_value(event, origin->cpu);
	case EVENT_PID:
		return ctf_origin_pid(event, origin);
	case EVENT_TID:
		return ctf_origin_value(event, origin->tid);
	case EVENT_NAME:
		return value_of_text(event->class->name);
	default:
		scratch->len = 0;
		json_put_fields(event, column == EVENT_FIELDS, scratch);
		return (struct ctf_value){ .kind = VALUE_TEXT,
					   .text = scratch->data,
					   .len = scratch->len };
	}
}
