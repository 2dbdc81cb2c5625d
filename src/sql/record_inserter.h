/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Creates tables of records, and inserts their rows. */

#ifndef SQL_RECORD_INSERTER_H
#define SQL_RECORD_INSERTER_H

#include "sql/model_tables.h"

struct record_inserter {
	/* NULL for a table that is not wanted. */
	sqlite3_stmt *inserts[RECORD_KINDS];
	/* Of the next row. */
	struct ctf_value cells[RECORD_CELLS_MAX];
	/* SQLite's first failure, after which nothing is inserted. */
	int code;
};

/* Creates the tables. `kinds` has a bit for each enum record_kind. */
void record_inserter_open(struct record_inserter *inserter, sqlite3 *db, unsigned int kinds);
void record_inserter_add(struct record_inserter *inserter, enum record_kind kind);

/* Returns its `code`. */
int record_inserter_close(struct record_inserter *inserter);

#endif /* SQL_RECORD_INSERTER_H */
