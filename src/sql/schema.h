/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The SQL tables of a trace: `events`, and one for each name of an event. */

#ifndef SQL_SCHEMA_H
#define SQL_SCHEMA_H

#include <sqlite3.h>

#include "base/map.h"
#include "output/rows.h"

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

void sql_schema_make(struct sql_schema *schema, const struct ctf_trace *trace);
void sql_schema_free(struct sql_schema *schema);

/* A text lasts until the next call. An array or a structure is JSON. */
struct ctf_value sql_cell(struct sql_schema *schema, const struct sql_table *table, size_t column,
			  const struct ctf_event *event);

/* Returns the statement that creates the table, for sqlite3_free(). */
char *sql_declaration(const struct sql_table *table);

/*
 * Creates the table in `db`, and returns a statement for sql_insert(), or NULL.
 * With `by_place`, a row's ID is its event's place in the trace.
 */
sqlite3_stmt *sql_create(sqlite3 *db, const struct sql_table *table, bool by_place);
void sql_bind_cell(sqlite3_stmt *insert, size_t column, const struct ctf_value *cell);
bool sql_insert(sqlite3_stmt *insert, struct sql_schema *schema, const struct sql_table *table,
		const struct ctf_event *event);

#endif /* SQL_SCHEMA_H */
