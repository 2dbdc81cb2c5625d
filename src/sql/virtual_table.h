/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* SQLite's virtual tables over a trace. */

#ifndef SQL_VIRTUAL_TABLE_H
#define SQL_VIRTUAL_TABLE_H

#include <sqlite3.h>

#include "sql/source.h"

/* Gives `db` each table of the source's schema. Returns an SQLite result code. */
int sql_attach_tables(sqlite3 *db, struct sql_source *source);

#endif /* SQL_VIRTUAL_TABLE_H */
