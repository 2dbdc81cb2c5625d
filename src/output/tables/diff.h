/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The table of what changed between two runs. */

#ifndef TABLES_DIFF_H
#define TABLES_DIFF_H

#include "analysis/diff.h"
#include "output/format/table.h"

struct change_row {
	const struct diff *diff;
	const struct diff_row *change;
};

extern const struct table changes_table;

#endif /* TABLES_DIFF_H */
