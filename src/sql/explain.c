/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* SQLite names a missing table or column only in the text of its message. */

#include "config.h"

#include "sql/explain.h"

/* Returns what follows `start` in `text`, or NULL if `text` does not begin with it. */
static const char *after(const char *text, const char *start)
{
	return strncmp(text, start, strlen(start)) ? NULL : text + strlen(start);
}

const char *sql_missing_table(sqlite3 *db)
{
	const char *name = after(sqlite3_errmsg(db), "no such table: ");

	/* For a table that a view refers to, SQLite puts "main." before the name. */
	return name ? after(name, "main.") ?: name : NULL;
}

/*
 * Adds the table's column names if `sql` mentions the table. If `sql` is NULL, adds the table's
 * name.
 */
static void add_names(struct names *names, const struct sql_table *table, const char *sql)
{
	if (!sql)
		names_add(names, table->name);
	else if (strcasestr(sql, table->name))
		for_each(column, table->columns, table->column_count)
			names_add(names, column->name);
}

static void list_names(struct names *names, const struct sql_schema *schema, const char *sql)
{
	for_each(table, schema->tables, schema->table_count)
		add_names(names, table, sql);
	for (enum record_kind kind = 0; kind < RECORD_KINDS; kind++) {
		struct sql_column columns[TABLE_COLUMNS_MAX];
		struct sql_table table = sql_table_from(record_tables[kind], columns);

		add_names(names, &table, sql);
	}
}

static bool is_table(const struct sql_schema *schema, const char *name)
{
	for_each(table, schema->tables, schema->table_count)
		if (!strcmp(name, table->name))
			return true;
	return false;
}

bool sql_explain(sqlite3 *db, const struct sql_schema *schema, const char *sql,
		 struct errmsg *errmsg)
{
	const char *message = sqlite3_errmsg(db), *table = sql_missing_table(db);
	const char *column = after(message, "no such column: "), *nearest = NULL;
	struct names names = { 0 };

	if (table) {
		list_names(&names, schema, NULL);
		nearest = names_nearest(&names, table);
	} else if (column) {
		list_names(&names, schema, sql);
		nearest = names_nearest(&names,
					strchr(column, '.') ? strrchr(column, '.') + 1 : column);
	}
	if (column && is_table(schema, column))
		errmsg_set(errmsg, "%s; a text takes single quotes", message);
	else if (nearest)
		errmsg_set(errmsg, "%s; the nearest is \"%s\"", message, nearest);
	else if (strstr(message, "near \":"))
		errmsg_set(errmsg, "%s; a name such as \"efa:op_send\" needs its double quotes",
			   message);
	else
		errmsg_set(errmsg, "%s", message);
	names_free(&names);
	return false;
}
