/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Prints the tables of groups in a report, of messages or of counted operations. */

#ifndef COMMANDS_REPORT_GROUPS_H
#define COMMANDS_REPORT_GROUPS_H

#include "analysis/totals.h"
#include "output/format/printer.h"

/*
 * If there are over `limit` groups, text shows only those with the highest median. `parent` is as
 * for table_printer_open().
 */
void report_print_groups(struct groups *groups, enum format format, size_t limit,
			 struct json *parent);
void report_print_totals(const struct totals *totals, enum format format, size_t limit,
			 struct json *parent);

void report_print_slowest_peers(const struct totals *totals, struct json *parent);

/* For text that has room for only `limit` of `count` rows. */
void report_say_if_cut(size_t count, size_t limit);

#endif /* COMMANDS_REPORT_GROUPS_H */
