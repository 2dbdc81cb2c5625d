/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* One prepared statement for each table. */

#include "config.h"

#include "sql/record_inserter.h"

#include "sql/store.h"

static sqlite3_stmt *create(sqlite3 *db, enum record_kind kind)
{
	struct sql_column columns[RECORD_CELLS_MAX];
	struct sql_table table = sql_table_of_records(kind, columns);

	return sql_create(db, &table, false);
}

void record_inserter_open(struct record_inserter *inserter, sqlite3 *db, unsigned int kinds)
{
	*inserter = (struct record_inserter){ 0 };
	for (enum record_kind kind = 0; kind < RECORD_KINDS && !inserter->code; kind++) {
		if (kinds & 1U << kind) {
			inserter->inserts[kind] = create(db, kind);
			inserter->code = inserter->inserts[kind] ? SQLITE_OK : sqlite3_errcode(db);
		}
	}
}

void record_inserter_add(struct record_inserter *inserter, enum record_kind kind)
{
	sqlite3_stmt *statement = inserter->inserts[kind];

	if (inserter->code || !statement)
		return;
	for (size_t i = 0; i < record_tables[kind].count; i++)
		sql_bind_cell(statement, i, &inserter->cells[i]);
	sqlite3_step(statement);
	inserter->code = sqlite3_reset(statement);
}

int record_inserter_close(struct record_inserter *inserter)
{
	for (enum record_kind kind = 0; kind < RECORD_KINDS; kind++)
		sqlite3_finalize(inserter->inserts[kind]);
	return inserter->code;
}
