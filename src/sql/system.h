/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Creates and fills the tables of function calls and of the kernel's state. */

#ifndef SQL_SYSTEM_H
#define SQL_SYSTEM_H

#include "sql/records.h"

/* Each returns an SQLite result code. `kinds` has a bit for each enum record_kind. */
int sql_add_calls(sqlite3 *db, struct ctf_reading *reading);
int sql_add_kernel(sqlite3 *db, struct ctf_reading *reading, unsigned int kinds);

#endif /* SQL_SYSTEM_H */
