/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The table that `report` makes of counters. */

#ifndef TABLES_TOTALS_H
#define TABLES_TOTALS_H

#include "analysis/totals.h"
#include "output/format/table.h"

struct total_row {
	const struct totals *totals;
	enum grouping by;
	const struct op_total *total;
};

/* Its variant is an enum grouping. */
extern const struct table totals_table;

#endif /* TABLES_TOTALS_H */
