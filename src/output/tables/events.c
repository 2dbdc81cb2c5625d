/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Both tables are made from one list. One reads the event, and the other a copy of its values. */

#include "config.h"

#include "output/tables/events.h"

#include "output/format/event_json.h"
#include "output/tables/cells.h"

static const struct ctf_origin *origin_of(const struct event_row *row)
{
	return &row->origins[row->event->class->index];
}

/* GET(name, getter) is one of these two. */
#define FROM_EVENT(name, getter) getter
#define FROM_COPY(name, getter) \
	row->cells[table_column(&events_table, #name) - events_table.columns]

/* clang-format off */
#define COLUMNS_AFTER_TIME(COLUMN, GET) \
	COLUMN(host, TEXT, GET(host, origin_of(row)->host), \
	       "The name of the host, or NULL if the trace does not give it.") \
	COLUMN(cpu, INTEGER, GET(cpu, ctf_origin_value(row->event, origin_of(row)->cpu)), \
	       "The CPU that wrote the event, or NULL if the trace does not give it.") \
	COLUMN(pid, INTEGER, GET(pid, ctf_origin_pid(row->event, origin_of(row))), \
	       "The ID of the process, or NULL if the trace does not give it.") \
	COLUMN(tid, INTEGER, GET(tid, ctf_origin_value(row->event, origin_of(row)->tid)), \
	       "The ID of the thread, or NULL if the trace does not give it.") \
	COLUMN(name, TEXT, GET(name, value_of_text(row->event->class->name)), \
	       "The name of the event.") \
	COLUMN(fields, JSON, \
	       GET(fields, (event_json_payload(row->event, scratch), value_of_buffer(scratch))), \
	       "The event's fields, as a JSON object in which an enumeration `X` also has " \
	       "`X_label`.") \
	COLUMN(context, JSON, \
	       GET(context, (event_json_contexts(row->event, scratch), value_of_buffer(scratch))), \
	       "The event's context fields, as a JSON object.")
/* clang-format on */

/* clang-format off */
#define EVENT_COLUMNS(COLUMN) \
	COLUMN(time_ns, TIME, value_of_time(row->event->time), \
	       "When the event was written, in ns since 1970, or NULL if its stream has no clock.") \
	COLUMNS_AFTER_TIME(COLUMN, FROM_EVENT)

DEFINE_TABLE(events_table, struct event_row, EVENT_COLUMNS, NO_COLUMNS,
	     .name = "events",
	     .description = "One row for each event of the trace. `dump` prints these columns "
			    "in CSV and JSON.");
/* clang-format on */

/* clang-format off */
#define PATH_EVENT_COLUMNS(COLUMN) \
	COLUMN(time_ns, TIME, value_signed(row->time), \
	       "The time that the event describes, in ns since 1970, which may be before it was " \
	       "written.") \
	COLUMN(step_ns, DURATION, row->step, \
	       "The time since the row before, in ns, or NULL in the first row.") \
	COLUMN(total_ns, DURATION, value_signed(row->total), \
	       "The time since the first row, in ns.") \
	COLUMNS_AFTER_TIME(COLUMN, FROM_COPY)

#define PATH_EVENT_TEXT_COLUMNS(COLUMN) \
	COLUMN(event, TEXT, row->line, \
	       "The event as `dump` prints it.")

DEFINE_TABLE(path_events_table, struct path_event_row, PATH_EVENT_COLUMNS, PATH_EVENT_TEXT_COLUMNS,
	     .name = "path.events",
	     .description = "One row for each event that passes `path --where`, in the order in "
			    "which they happened.",
	     .text_layout = "time_ns step_ns total_ns event");
/* clang-format on */
