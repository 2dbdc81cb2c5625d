/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Creates and fills the tables of function calls and of the kernel's state. */

#ifndef SQL_SYSTEM_TABLES_H
#define SQL_SYSTEM_TABLES_H

#include <sqlite3.h>

#include "analysis/system/calls.h"
#include "analysis/system/kernel.h"
#include "model/pipeline/model.h"

/*
 * Each returns an SQLite result code. `model` may be NULL. If its job has several hosts, the rows
 * are on the aligned clock, as the model's own tables are. `kinds` has a bit for each enum
 * record_kind.
 */
int sql_add_calls(sqlite3 *db, struct ctf_reading *reading, const struct model *model);
int sql_add_kernel(sqlite3 *db, struct ctf_reading *reading, const struct model *model,
		   unsigned int kinds);

#endif /* SQL_SYSTEM_TABLES_H */
