/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The table that `report` makes of the data that each rank, host or NIC moved. */

#ifndef TABLES_BANDWIDTH_H
#define TABLES_BANDWIDTH_H

#include "analysis/bandwidth.h"
#include "output/format/table.h"

struct bandwidth_table_row {
	const struct job *job;
	const struct bandwidth_row *data;
};

/* Its variant is an enum grouping. */
extern const struct table bandwidth_table;

#endif /* TABLES_BANDWIDTH_H */
