/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Creates some of record_tables in a database, and inserts their rows. */

#ifndef SQL_RECORD_INSERTER_H
#define SQL_RECORD_INSERTER_H

#include <sqlite3.h>

#include "output/tables/records.h"

struct record_inserter {
	/* NULL for a table that is not wanted. */
	sqlite3_stmt *inserts[RECORD_KINDS];
	/* The SQLite result code of the first failure, after which nothing is inserted. */
	int code;
};

/* Creates the tables. `kinds` has a bit for each enum record_kind. */
void record_inserter_open(struct record_inserter *inserter, sqlite3 *db, unsigned int kinds);

/* Does nothing if the table is not wanted. `row` is of the table's own type. */
void record_inserter_add(struct record_inserter *inserter, enum record_kind kind, const void *row);

/* Returns `code`. */
int record_inserter_close(struct record_inserter *inserter);

#endif /* SQL_RECORD_INSERTER_H */
