/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A copy of one table in a temporary file, with indexes. SQLite makes none for a virtual
 * table, so a join would otherwise read the whole trace again for each row.
 */

#ifndef SQL_COPY_H
#define SQL_COPY_H

#include <sqlite3.h>

#include "sql/source.h"

/* Zero-initialise before use. */
struct sql_copy {
	sqlite3 *db;
	/* For the caller: a hash that identifies which event names the copy has. */
	uint64_t names;
};

/* A comparison of a column with a parameter. `relation` is an SQLITE_INDEX_CONSTRAINT_*. */
struct sql_condition {
	int column, relation;
};

/*
 * Returns a statement that selects the rows which meet all conditions, or NULL on failure. It has a
 * parameter for each condition. After the table's columns, each row has the event's position in the
 * trace. The first call makes the copy, by reading `pass`.
 */
sqlite3_stmt *sql_copy_select(struct sql_copy *copy, struct sql_pass *pass,
			      const struct sql_table *table, const struct sql_condition *conditions,
			      int count);

#endif /* SQL_COPY_H */
