/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* One prepared statement for each table. */

#include "config.h"

#include "sql/record_inserter.h"

#include "sql/store.h"

void record_inserter_open(struct record_inserter *inserter, sqlite3 *db, unsigned int kinds)
{
	*inserter = (struct record_inserter){ 0 };
	for (enum record_kind kind = 0; kind < RECORD_KINDS && !inserter->code; kind++) {
		if (kinds & 1U << kind) {
			inserter->inserts[kind] = sql_create_from(db, record_tables[kind]);
			inserter->code = inserter->inserts[kind] ? SQLITE_OK : sqlite3_errcode(db);
		}
	}
}

void record_inserter_add(struct record_inserter *inserter, enum record_kind kind, const void *row)
{
	if (!inserter->code && inserter->inserts[kind])
		inserter->code = sql_insert_row(inserter->inserts[kind], record_tables[kind], row);
}

int record_inserter_close(struct record_inserter *inserter)
{
	for (enum record_kind kind = 0; kind < RECORD_KINDS; kind++)
		sqlite3_finalize(inserter->inserts[kind]);
	return inserter->code;
}
