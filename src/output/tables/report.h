/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The tables that `report` makes of messages. */

#ifndef TABLES_REPORT_H
#define TABLES_REPORT_H

#include "analysis/report.h"
#include "output/format/table.h"

struct group_row {
	const struct job *job;
	enum grouping by;
	const struct group *group;
};

/* Its variant is an enum grouping. */
extern const struct table groups_table;

struct phase_row {
	const struct histogram *times;
	/* Only text needs the other members. */
	enum phase phase;
	/* The sum of all phases' means, in ns. */
	double total_of_means;
};

extern const struct table phases_table;

/* Its rows are struct process_pair. */
extern const struct table slowest_pairs_table;

struct clock_row {
	const struct host *host;
	const struct host_clock *clock;
};

extern const struct table clocks_table;

#endif /* TABLES_REPORT_H */
