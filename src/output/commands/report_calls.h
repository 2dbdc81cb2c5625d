/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The report's table of MPI calls. */

#ifndef COMMANDS_REPORT_CALLS_H
#define COMMANDS_REPORT_CALLS_H

#include "analysis/call_totals.h"
#include "output/format/printer.h"

/* How many sites the report has if --by does not ask for calls. */
#define TOP_SITES 5

/* Prints up to `limit` rows. `parent` is as for table_printer_open(). */
void report_print_calls(const struct call_totals *totals, enum format format, size_t limit,
			struct json *parent);

/* Appends a line that says what the table covers. */
void report_put_calls_summary(const struct call_totals *totals, size_t limit, struct buffer *line);

#endif /* COMMANDS_REPORT_CALLS_H */
