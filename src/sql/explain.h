/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Adds a likely remedy to SQLite's message for a statement that has failed. */

#ifndef SQL_EXPLAIN_H
#define SQL_EXPLAIN_H

#include <sqlite3.h>

#include "sql/schema.h"

/* If the latest failure was for a missing table, returns its name. Otherwise NULL. */
const char *sql_missing_table(sqlite3 *db);

/* Describes the latest failure, which came from the statements in `sql`. Returns false. */
bool sql_explain(sqlite3 *db, const struct sql_schema *schema, const char *sql,
		 struct errmsg *errmsg);

#endif /* SQL_EXPLAIN_H */
