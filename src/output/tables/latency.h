/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The tables of times between events, for `latency` and `path --key`. */

#ifndef TABLES_LATENCY_H
#define TABLES_LATENCY_H

#include "analysis/latency_types.h"
#include "analysis/path_steps.h"
#include "output/format/table.h"

struct latency_total_row {
	const struct latency *latency;
	const struct ctf_reading *reading;
};

extern const struct table latency_total_table;

struct latency_group_row {
	const char *name;
	const struct histogram *times;
};

extern const struct table latency_groups_table;

struct slow_pair_row {
	const struct latency *latency;
	const struct slow_pair *pair;
};

/* Its variant is 1 with --by, and else 0. */
extern const struct table slow_pairs_table;

/* Its rows are struct path_step. */
extern const struct table path_steps_table;

#endif /* TABLES_LATENCY_H */
