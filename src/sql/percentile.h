/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The aggregate function percentile(X, P), with P from 0 to 100. */

#ifndef SQL_PERCENTILE_H
#define SQL_PERCENTILE_H

#include <sqlite3.h>

/* Returns an SQLite result code. */
int sql_attach_percentile(sqlite3 *db);

#endif /* SQL_PERCENTILE_H */
