/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The SQL tables of a trace: `events`, and one for each name of an event. */

#ifndef SQL_SCHEMA_H
#define SQL_SCHEMA_H

#include "base/map.h"
#include "output/tables/events.h"
#include "output/tables/records.h"

struct sql_column {
	const char *name, *type;
	/* EVENT_COLUMNS if it shows a field. */
	enum event_column common;
	const char *field;
	bool is_context, is_label;
};

struct sql_table {
	const char *name;
	/* NULL for the table of all events. */
	const char *event;
	struct sql_column *columns;
	size_t column_count;
};

struct sql_schema {
	struct arena arena;
	const struct ctf_trace *trace;
	/* The first is `events`. */
	struct sql_table *tables;
	size_t table_count;
	/* By class index: its own table, and its field for each column of that, or NULL. */
	struct sql_class {
		size_t table;
		const struct ctf_field **fields;
	} * classes;
	struct ctf_origin *origins;
	struct buffer scratch;
};

/* Describes a table of records in the same way, with its columns in `columns`. */
struct sql_table sql_table_of_records(enum record_kind kind,
				      struct sql_column columns[RECORD_CELLS_MAX]);

void sql_schema_make(struct sql_schema *schema, const struct ctf_trace *trace);
void sql_schema_free(struct sql_schema *schema);

/* A text lasts until the next call. An array or a structure is JSON. */
struct ctf_value sql_cell(struct sql_schema *schema, const struct sql_table *table, size_t column,
			  const struct ctf_event *event);

#endif /* SQL_SCHEMA_H */
