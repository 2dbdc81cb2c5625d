/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The model's tables. A message is known only once both its ends are read, so these are filled in
 * one go. */

#ifndef SQL_RECORDS_H
#define SQL_RECORDS_H

#include <sqlite3.h>

#include "output/records.h"

/* `kinds` has a bit for each enum record_kind. Returns a result code of SQLite's. */
int sql_add_records(sqlite3 *db, struct model *model, unsigned int kinds);

#endif /* SQL_RECORDS_H */
