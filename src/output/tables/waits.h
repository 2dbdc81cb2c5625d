/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The tables of a job's waits and transfers. */

#ifndef TABLES_WAITS_H
#define TABLES_WAITS_H

#include "model/pipeline/model.h"
#include "output/format/table.h"

struct wait_row {
	const struct model *model;
	const struct wait *wait;
};

/* Their rows are struct wait_row and struct transfer. */
extern const struct table waits_table, transfers_table;

#endif /* TABLES_WAITS_H */
