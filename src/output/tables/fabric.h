/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The tables of a job's operations, packets, endpoints, NICs and memory regions. */

#ifndef TABLES_FABRIC_H
#define TABLES_FABRIC_H

#include "model/pipeline/model.h"
#include "output/format/table.h"

struct op_row {
	const struct model *model;
	const struct op *op;
};

struct endpoint_row {
	const struct model *model;
	const struct endpoint *endpoint;
};

/* Their rows are struct op_row, packet, endpoint_row, nic and region. */
extern const struct table ops_table, packets_table, endpoints_table, nics_table, regions_table;

#endif /* TABLES_FABRIC_H */
