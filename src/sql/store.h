/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Creates a stored table in a database, and inserts its rows. */

#ifndef SQL_STORE_H
#define SQL_STORE_H

#include <sqlite3.h>

#include "sql/schema.h"

/* Returns the SQL that creates the table. Free it with sqlite3_free(). */
char *sql_declaration(const struct sql_table *table);

/*
 * Creates the table in `db`, and returns a statement for sql_insert(), or NULL. With
 * `keeps_position`, each row's ID is its event's position in the trace.
 */
sqlite3_stmt *sql_create(sqlite3 *db, const struct sql_table *table, bool keeps_position);
bool sql_insert(sqlite3_stmt *insert, struct sql_schema *schema, const struct sql_table *table,
		const struct ctf_event *event);

/* The same two steps for a table of src/output/tables. The second returns an SQLite result code. */
sqlite3_stmt *sql_create_from(sqlite3 *db, const struct table *table);
int sql_insert_row(sqlite3_stmt *insert, const struct table *table, const void *row);

#endif /* SQL_STORE_H */
