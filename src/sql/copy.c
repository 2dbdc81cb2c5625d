/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Fills the copy, and adds an index for each set of conditions. */

#include "config.h"

#include "sql/copy.h"

#include "sql/store.h"

static bool fill(struct sql_copy *copy, struct sql_pass *pass, const struct sql_table *table)
{
	sqlite3_stmt *insert;
	bool done;

	/* An empty name gives a temporary file, which is deleted when it is closed. */
	if (sqlite3_open("", &copy->db) != SQLITE_OK ||
	    sqlite3_exec(copy->db, "PRAGMA journal_mode = OFF; PRAGMA cache_size = -16384; BEGIN",
			 NULL, NULL, NULL))
		return false;
	insert = sql_create(copy->db, table, true);
	done = insert;
	for (const struct ctf_event *event; done && (event = sql_pass_next(pass));)
		done = sql_insert(insert, &pass->source->schema, table, event);
	sqlite3_finalize(insert);
	return done;
}

static const char *operator_of(int relation)
{
	switch (relation) {
	case SQLITE_INDEX_CONSTRAINT_GT:
		return ">";
	case SQLITE_INDEX_CONSTRAINT_GE:
		return ">=";
	case SQLITE_INDEX_CONSTRAINT_LT:
		return "<";
	case SQLITE_INDEX_CONSTRAINT_LE:
		return "<=";
	case SQLITE_INDEX_CONSTRAINT_GLOB:
		return "GLOB";
	case SQLITE_INDEX_CONSTRAINT_LIKE:
		return "LIKE";
	default:
		return "=";
	}
}

/* The index has the columns that must be equal, and then the first column, which is the time. */
sqlite3_stmt *sql_copy_select(struct sql_copy *copy, struct sql_pass *pass,
			      const struct sql_table *table, const struct sql_condition *conditions,
			      int count)
{
	sqlite3_str *index = sqlite3_str_new(NULL), *select = sqlite3_str_new(NULL);
	sqlite3_stmt *statement = NULL;

	sqlite3_str_appendf(index, "CREATE INDEX IF NOT EXISTS \"%w by", table->name);
	for (int i = 0; i < count; i++)
		if (conditions[i].relation == SQLITE_INDEX_CONSTRAINT_EQ)
			sqlite3_str_appendf(index, " %d", conditions[i].column);
	sqlite3_str_appendf(index, "\" ON \"%w\" (", table->name);
	sqlite3_str_appendf(select, "SELECT *, _rowid_ FROM \"%w\"", table->name);
	for (int i = 0; i < count; i++) {
		const char *name = table->columns[conditions[i].column].name;

		if (conditions[i].relation == SQLITE_INDEX_CONSTRAINT_EQ)
			sqlite3_str_appendf(index, "\"%w\", ", name);
		sqlite3_str_appendf(select, " %s \"%w\" %s ?", i ? "AND" : "WHERE", name,
				    operator_of(conditions[i].relation));
	}
	sqlite3_str_appendf(index, "\"%w\")", table->columns->name);
	if ((copy->db || fill(copy, pass, table)) &&
	    sqlite3_exec(copy->db, sqlite3_str_value(index), NULL, NULL, NULL) == SQLITE_OK)
		sqlite3_prepare_v2(copy->db, sqlite3_str_value(select), -1, &statement, NULL);
	sqlite3_free(sqlite3_str_finish(index));
	sqlite3_free(sqlite3_str_finish(select));
	return statement;
}
