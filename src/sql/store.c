/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The first parameter of an insertion is the row's ID, and the columns follow. */

#include "config.h"

#include "sql/store.h"

char *sql_declaration(const struct sql_table *table)
{
	sqlite3_str *text = sqlite3_str_new(NULL);

	sqlite3_str_appendf(text, "CREATE TABLE \"%w\"", table->name);
	for (size_t i = 0; i < table->column_count; i++)
		sqlite3_str_appendf(text, "%s\"%w\" %s", i ? ", " : " (", table->columns[i].name,
				    table->columns[i].type);
	sqlite3_str_appendall(text, ")");
	return sqlite3_str_finish(text);
}

sqlite3_stmt *sql_create(sqlite3 *db, const struct sql_table *table, bool keeps_position)
{
	char *declaration = sql_declaration(table), *statement;
	sqlite3_str *text = sqlite3_str_new(NULL);
	sqlite3_stmt *insert = NULL;

	sqlite3_str_appendf(text, "INSERT INTO \"%w\" (_rowid_", table->name);
	for (size_t i = 0; i < table->column_count; i++)
		sqlite3_str_appendf(text, ", \"%w\"", table->columns[i].name);
	sqlite3_str_appendf(text, ") VALUES (%s", keeps_position ? "?1" : "NULL");
	for (size_t i = 0; i < table->column_count; i++)
		sqlite3_str_appendf(text, ", ?%d", (int)i + 2);
	sqlite3_str_appendall(text, ")");
	statement = sqlite3_str_finish(text);
	if (sqlite3_exec(db, declaration, NULL, NULL, NULL) == SQLITE_OK)
		sqlite3_prepare_v2(db, statement, -1, &insert, NULL);
	sqlite3_free(statement);
	sqlite3_free(declaration);
	return insert;
}

static void bind_cell(sqlite3_stmt *insert, size_t column, const struct ctf_value *cell)
{
	int parameter = (int)column + 2;

	if (value_is_integer(cell))
		sqlite3_bind_int64(insert, parameter, cell->integer);
	else if (cell->kind == VALUE_REAL)
		sqlite3_bind_double(insert, parameter, cell->real);
	else if (cell->kind == VALUE_TEXT)
		sqlite3_bind_text(insert, parameter, cell->text, cell->len, SQLITE_TRANSIENT);
	else
		sqlite3_bind_null(insert, parameter);
}

bool sql_insert(sqlite3_stmt *insert, struct sql_schema *schema, const struct sql_table *table,
		const struct ctf_event *event)
{
	sqlite3_bind_int64(insert, 1, ctf_event_position(event));
	for (size_t i = 0; i < table->column_count; i++) {
		struct ctf_value cell = sql_cell(schema, table, i, event);

		bind_cell(insert, i, &cell);
	}
	sqlite3_step(insert);
	return sqlite3_reset(insert) == SQLITE_OK;
}

sqlite3_stmt *sql_create_from(sqlite3 *db, const struct table *table)
{
	struct sql_column columns[TABLE_COLUMNS_MAX];
	struct sql_table described = sql_table_from(table, columns);

	return sql_create(db, &described, false);
}

int sql_insert_row(sqlite3_stmt *insert, const struct table *table, const void *row)
{
	struct buffer scratch = { 0 };

	for (size_t i = 0; i < table->count; i++) {
		struct ctf_value cell = table_get(table, &table->columns[i], row, &scratch);

		bind_cell(insert, i, &cell);
	}
	buffer_free(&scratch);
	sqlite3_step(insert);
	return sqlite3_reset(insert);
}
