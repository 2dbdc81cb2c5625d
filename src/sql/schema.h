/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Derives the SQL tables of a trace's events from its metadata: `events`, and one for each name. */

#ifndef SQL_SCHEMA_H
#define SQL_SCHEMA_H

#include "base/map.h"
#include "output/tables/events.h"
#include "output/tables/records.h"

struct sql_column {
	const char *name;
	/* Its SQL type, or "" for any. */
	const char *type;
	/* The column of events_table that it shows, or NULL. */
	const struct column *common;
	/* The name of the field that it shows, or NULL. */
	const char *field;
	/* That field is a context, and not in the payload. */
	bool is_context;
	/* It shows the label of an enumeration, and not its number. */
	bool is_label;
};

struct sql_table {
	const char *name;
	/* The name of its events. NULL for the table of all events, and for any other table. */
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
	/* By class index. */
	struct sql_class {
		/* The index of the table with the class's name. */
		size_t table;
		/* For each column of that table: the class's field, or NULL. */
		const struct ctf_field **fields;
	} * classes;
	struct ctf_origin *origins;
	/* Holds the text of sql_cell(). */
	struct buffer scratch;
};

/* Describes a table of src/output/tables in SQL's terms. The result points to `columns`. */
struct sql_table sql_table_from(const struct table *table,
				struct sql_column columns[TABLE_COLUMNS_MAX]);

void sql_schema_make(struct sql_schema *schema, const struct ctf_trace *trace);
void sql_schema_free(struct sql_schema *schema);

/* A text is valid until the next call. An array or a structure is given as JSON. */
struct ctf_value sql_cell(struct sql_schema *schema, const struct sql_table *table, size_t column,
			  const struct ctf_event *event);

#endif /* SQL_SCHEMA_H */
