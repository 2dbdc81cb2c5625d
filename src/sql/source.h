/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reads a trace's events as the rows of a virtual table. */

#ifndef SQL_SOURCE_H
#define SQL_SOURCE_H

#include "ctf/merge.h"
#include "filter/filter.h"
#include "sql/schema.h"

struct sql_source {
	struct sql_schema schema;
	/*
	 * It limits every pass. It also gets the progress, and the most losses that any pass found.
	 */
	struct ctf_reading *reading;
	const struct filter *filter;
};

/* One pass over the rows of a table. Its reading may be narrowed before the first row. */
struct sql_pass {
	struct sql_source *source;
	struct ctf_reading reading;
	bool *wanted;
	struct ctf_merge *merge;
};

void sql_pass_begin(struct sql_pass *pass, struct sql_source *source,
		    const struct sql_table *table);
const struct ctf_event *sql_pass_next(struct sql_pass *pass);
/* Zeroes the pass. It is safe to call on a pass that is zeroed already. */
void sql_pass_end(struct sql_pass *pass);

#endif /* SQL_SOURCE_H */
