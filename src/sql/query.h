/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Runs SQL directly on a trace, with no import step.
 *
 * Events are virtual tables (virtual_table.c), whose columns come from the metadata (schema.c). The
 * tables of records are filled in a temporary file when a statement needs them (model_tables.c,
 * system_tables.c). export.c writes all tables to a file instead.
 */

#ifndef SQL_QUERY_H
#define SQL_QUERY_H

#include "filter/filter.h"
#include "output/format/printer.h"

/* Runs each statement, and prints the rows of those that have columns. */
bool sql_query(struct ctf_reading *reading, const struct filter *filter, const char *sql,
	       enum format format, struct errmsg *errmsg);

#endif /* SQL_QUERY_H */
