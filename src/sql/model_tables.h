/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Fills the tables that come from the model. A row is known only once its last event has been read,
 * so these are stored tables, and not virtual ones.
 */

#ifndef SQL_MODEL_TABLES_H
#define SQL_MODEL_TABLES_H

#include <sqlite3.h>

#include "model/pipeline/model.h"
#include "output/tables/records.h"

/* Creates and fills the MODEL_RECORDS among `kinds`. Returns an SQLite result code. */
int sql_add_model_tables(sqlite3 *db, struct model *model, unsigned int kinds);

#endif /* SQL_MODEL_TABLES_H */
