/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Runs statements, and improves on SQLite's words for a name that it does not know. */

#include "config.h"

#include "sql/query.h"

#include <stdio.h>
#include <stdlib.h>

#include "sql/percentile.h"
#include "sql/virtual.h"

#define NO_TABLE "no such table: "
#define NO_COLUMN "no such column: "

static bool explain(sqlite3 *db, const struct sql_schema *schema, const char *sql,
		    struct problem *problem)
{
	const char *message = sqlite3_errmsg(db), *nearest = NULL, *name = strchr(message, ':');
	bool is_table = !strncmp(message, NO_TABLE, strlen(NO_TABLE));
	bool is_column = !strncmp(message, NO_COLUMN, strlen(NO_COLUMN));
	struct names names = { 0 };

	for (size_t i = 0; i < schema->table_count; i++) {
		const struct sql_table *table = &schema->tables[i];

		if (is_table)
			names_add(&names, table->name);
		for (size_t j = 0;
		     is_column && strcasestr(sql, table->name) && j < table->column_count; j++)
			names_add(&names, table->columns[j].name);
	}
	if (name && (is_table || is_column))
		nearest = names_nearest(
			&names, is_column && strchr(name, '.') ? strrchr(name, '.') + 1 : name + 2);
	if (nearest)
		problem_set(problem, "%s; the nearest is \"%s\"", message, nearest);
	else if (strstr(message, "near \":"))
		problem_set(problem, "%s; a name such as \"efa:op_send\" needs its double quotes",
			    message);
	else
		problem_set(problem, "%s", message);
	names_free(&names);
	return false;
}

static struct ctf_value cell_of(sqlite3_stmt *statement, int column)
{
	switch (sqlite3_column_type(statement, column)) {
	case SQLITE_NULL:
		return (struct ctf_value){ 0 };
	case SQLITE_INTEGER:
		return value_signed(sqlite3_column_int64(statement, column));
	case SQLITE_FLOAT:
		return (struct ctf_value){ .kind = VALUE_REAL,
					   .real = sqlite3_column_double(statement, column) };
	default:
		return value_of_text((const char *)sqlite3_column_text(statement, column));
	}
}

static bool print_rows(sqlite3_stmt *statement, enum format format)
{
	int code = sqlite3_step(statement), count = sqlite3_column_count(statement);
	struct column *columns;
	struct ctf_value *cells;
	struct table *table;

	if (!count || (code != SQLITE_ROW && code != SQLITE_DONE))
		return code == SQLITE_DONE;
	columns = memory_zeros(count, sizeof(*columns));
	cells = memory_zeros(count, sizeof(*cells));
	for (int i = 0; i < count; i++)
		columns[i].name = sqlite3_column_name(statement, i);
	table = table_open(format, columns, count);
	for (; code == SQLITE_ROW; code = sqlite3_step(statement)) {
		for (int i = 0; i < count; i++)
			cells[i] = cell_of(statement, i);
		table_row(table, cells);
	}
	table_close(table);
	if (format == FORMAT_JSON)
		putchar('\n');
	free(cells);
	free(columns);
	return code == SQLITE_DONE;
}

bool sql_query(struct ctf_reading *reading, const struct filter *filter, const char *sql,
	       enum format format, struct problem *problem)
{
	struct sql_source source = { .reading = reading, .filter = filter };
	sqlite3 *db;
	bool done;

	sql_schema_make(&source.schema, reading->trace);
	/* Otherwise a misspelt "column" would be taken for a string. */
	done = (!sqlite3_open(":memory:", &db) &&
		!sqlite3_db_config(db, SQLITE_DBCONFIG_DQS_DML, 0, NULL) &&
		!sql_attach_tables(db, &source) && !sql_attach_percentile(db)) ||
	       problem_set(problem, "SQLite cannot start: %s", sqlite3_errmsg(db));
	for (const char *rest = sql; done && *rest;) {
		sqlite3_stmt *statement = NULL;

		done = (!sqlite3_prepare_v2(db, rest, -1, &statement, &rest) &&
			(!statement || print_rows(statement, format))) ||
		       explain(db, &source.schema, sql, problem);
		sqlite3_finalize(statement);
	}
	sqlite3_close(db);
	sql_schema_free(&source.schema);
	return done;
}
