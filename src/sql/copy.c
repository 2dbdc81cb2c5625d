/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Fills the copy, and indexes it by what is asked. */

#include "sql/copy.h"

static bool fill(struct sql_copy *copy, struct sql_source *source, const struct sql_table *table)
{
	sqlite3_stmt *insert;
	struct sql_pass pass;
	bool done;

	/* With no name, it is a file that goes when it is closed. */
	if (sqlite3_open("", &copy->db) != SQLITE_OK ||
	    sqlite3_exec(copy->db, "PRAGMA journal_mode = OFF; PRAGMA cache_size = -16384; BEGIN",
			 NULL, NULL, NULL))
		return false;
	insert = sql_create(copy->db, table, true);
	done = insert;
	sql_pass_begin(&pass, source, table);
	for (const struct ctf_event *event; done && (event = sql_pass_next(&pass));)
		done = sql_insert(insert, &source->schema, table, event);
	sql_pass_end(&pass);
	sqlite3_finalize(insert);
	return done;
}

sqlite3_stmt *sql_copy_select(struct sql_copy *copy, struct sql_source *source,
			      const struct sql_table *table, const int *columns, int count)
{
	sqlite3_str *index = sqlite3_str_new(NULL), *select = sqlite3_str_new(NULL);
	sqlite3_stmt *statement = NULL;

	sqlite3_str_appendf(index, "CREATE INDEX IF NOT EXISTS \"%w by", table->name);
	for (int i = 0; i < count; i++)
		sqlite3_str_appendf(index, " %d", columns[i]);
	sqlite3_str_appendf(index, "\" ON \"%w\"", table->name);
	sqlite3_str_appendf(select, "SELECT *, _rowid_ FROM \"%w\"", table->name);
	for (int i = 0; i < count; i++) {
		const char *name = table->columns[columns[i]].name;

		sqlite3_str_appendf(index, "%s\"%w\"", i ? ", " : " (", name);
		sqlite3_str_appendf(select, " %s \"%w\" = ?", i ? "AND" : "WHERE", name);
	}
	sqlite3_str_appendall(index, ")");
	if ((copy->db || fill(copy, source, table)) &&
	    sqlite3_exec(copy->db, sqlite3_str_value(index), NULL, NULL, NULL) == SQLITE_OK)
		sqlite3_prepare_v2(copy->db, sqlite3_str_value(select), -1, &statement, NULL);
	sqlite3_free(sqlite3_str_finish(index));
	sqlite3_free(sqlite3_str_finish(select));
	return statement;
}
