/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The tables that describe a trace or its other tables. */

#ifndef TABLES_METADATA_H
#define TABLES_METADATA_H

#include "output/format/table.h"

/* How many events have one name, or come from one host. */
struct count_row {
	const char *name;
	uint64_t count;
};

/* One column of an SQL table. */
struct column_row {
	const char *table_name, *name, *type;
};

/* Their rows are struct count_row, column_row and ctf_reading. */
extern const struct table event_names_table, columns_table, losses_table;

#endif /* TABLES_METADATA_H */
