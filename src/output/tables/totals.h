/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Prints the totals of counters as tables. */

#ifndef TABLES_TOTALS_H
#define TABLES_TOTALS_H

#include "analysis/totals.h"
#include "output/format/printer.h"

/* For people, over `limit` groups are cut to those with the slowest median. */
void sums_print_groups(const struct totals *totals, enum format format, size_t limit);

/* As JSON. */
void sums_print_slowest(const struct totals *totals);

#endif /* TABLES_TOTALS_H */
