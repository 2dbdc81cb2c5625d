/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The tables of the doctor's findings, and of where the ranks are. */

#ifndef TABLES_FINDINGS_H
#define TABLES_FINDINGS_H

#include "analysis/doctor/doctor.h"
#include "filter/filter.h"
#include "output/format/table.h"

struct finding_row {
	struct finding *finding;
	/* The trace's directory, from escape_directory(), for the column `command`. */
	const char *directory;
};

extern const struct table findings_table;
/* Its row is a struct rank_group. */
extern const struct table positions_table;

/* By finding.is_inferred. */
extern const char *const finding_basis_names[2];

/* Binds the names in `filter` to the table's columns. */
bool findings_bind_filter(struct filter *filter, struct errmsg *errmsg);

#endif /* TABLES_FINDINGS_H */
