/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* `info` prints the first of these tables. SQL has the other two. */

#include "config.h"

#include "output/tables/metadata.h"

#include "ctf/reading.h"

/* clang-format off */
#define EVENT_NAME_COLUMNS(COLUMN) \
	COLUMN(name, TEXT, value_of_text(row->name), \
	       "The name of the event.") \
	COLUMN(events, INTEGER, value_unsigned(row->count), \
	       "How many events have that name.")

DEFINE_TABLE(event_names_table, struct count_row, EVENT_NAME_COLUMNS, NO_COLUMNS,
	     .name = "info.by_name",
	     .description = "One row for each name of an event, the most frequent first. It is "
			    "the CSV of `info`.");
/* clang-format on */

/* clang-format off */
#define CATALOG_COLUMNS(COLUMN) \
	COLUMN(table_name, TEXT, value_of_text(row->table_name), \
	       "The name of the table.") \
	COLUMN(name, TEXT, value_of_text(row->name), \
	       "The name of the column.") \
	COLUMN(type, TEXT, value_of_text(row->type), \
	       "`INTEGER`, `REAL` or `TEXT`, or empty for a field whose type varies.")

DEFINE_TABLE(columns_table, struct column_row, CATALOG_COLUMNS, NO_COLUMNS,
	     .name = "columns",
	     .description = "One row for each column of the tables of events and of the tables "
			    "that are made from them. Only `query` has it.");
/* clang-format on */

/* clang-format off */
#define LOSS_COLUMNS(COLUMN) \
	COLUMN(lost_events, INTEGER, value_unsigned(row->lost_events), \
	       "How many events the tracer discarded.") \
	COLUMN(lost_ctf_packets, INTEGER, value_unsigned(row->lost_packets), \
	       "How many CTF packets are missing, each with an unknown number of events.") \
	COLUMN(warnings, INTEGER, value_unsigned(row->trace->warnings), \
	       "How many warnings there were about damaged parts of the trace.")

DEFINE_TABLE(losses_table, struct ctf_reading, LOSS_COLUMNS, NO_COLUMNS,
	     .name = "losses",
	     .description = "One row that says what the trace has lost. Only an exported SQLite "
			    "file has it.");
/* clang-format on */
