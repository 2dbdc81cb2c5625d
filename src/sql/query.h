/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* SQL over a trace, with no import step. */

#ifndef SQL_QUERY_H
#define SQL_QUERY_H

#include "filter/filter.h"
#include "output/format/printer.h"

/* Runs each statement, and prints the rows of those that have columns. */
bool sql_query(struct ctf_reading *reading, const struct filter *filter, const char *sql,
	       enum format format, struct errmsg *errmsg);

#endif /* SQL_QUERY_H */
