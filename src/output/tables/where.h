/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Applies --where to the rows of a table. */

#ifndef TABLES_WHERE_H
#define TABLES_WHERE_H

#include "filter/filter.h"
#include "output/format/table.h"

/*
 * Binds the filter's names to the table's columns. `enums` describes the columns that can hold only
 * certain strings, so that a comparison with any other string fails here.
 */
bool table_bind_filter(const struct table *table, struct filter *filter,
		       const struct filter_column *enums, size_t enum_count, struct errmsg *errmsg);

/* Threads may share the filter. */
bool table_row_passes(const struct table *table, const struct filter *filter, const void *row);

#endif /* TABLES_WHERE_H */
