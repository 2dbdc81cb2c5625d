/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The tables that are made of several events. A row is known only once its last is read, so these
 * are filled in one go. */

#ifndef SQL_MODEL_TABLES_H
#define SQL_MODEL_TABLES_H

#include <sqlite3.h>

#include "output/tables/records.h"

/* Each has a bit for the kinds of records that one pass gives. */
#define MODEL_RECORDS ((1U << RECORD_CALLS) - 1)
#define CALL_RECORDS (1U << RECORD_CALLS)
#define KERNEL_RECORDS ((1U << RECORD_KINDS) - (1U << RECORD_THREAD_STATES))

/* Creates and fills the model's tables among `kinds`. Returns an SQLite result code. */
int sql_add_records(sqlite3 *db, struct model *model, unsigned int kinds);

#endif /* SQL_MODEL_TABLES_H */
