/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Lists every SQL table, and every table of rows in a command's CSV or JSON, for the manual's
 * reference. Each line has a table, a column, a type and a description, with tabs between them. A
 * table's first line has no column and no type, and describes the table.
 */

#include "config.h"

#include <stdio.h>

#include "output/tables/bandwidth.h"
#include "output/tables/diff.h"
#include "output/tables/events.h"
#include "output/tables/findings.h"
#include "output/tables/latency.h"
#include "output/tables/messages.h"
#include "output/tables/metadata.h"
#include "output/tables/mpi.h"
#include "output/tables/records.h"
#include "output/tables/report.h"
#include "output/tables/totals.h"
#include "top/columns.h"

/* All tables except `events` and record_tables, and then NULL. */
static const struct table *const other_tables[] = {
	&columns_table,	       &losses_table,	   &findings_table,
	&positions_table,      &groups_table,	   &phases_table,
	&slowest_pairs_table,  &bandwidth_table,   &call_totals_table,
	&clocks_table,	       &totals_table,	   &message_steps_table,
	&changes_table,	       &event_names_table, &latency_total_table,
	&latency_groups_table, &slow_pairs_table,  &path_events_table,
	&path_steps_table,     &top_table,	   NULL,
};

static const char *type_name(const struct column *column)
{
	if (column_is_text(column))
		return column->type == COLUMN_JSON ? "json" : "text";
	return column_is_real(column) ? "real" : "integer";
}

static void list(const struct table *table)
{
	printf("%s\t\t\t%s\n", table->name, table->description);
	for_each(column, table->columns, table->count)
		printf("%s\t%s\t%s\t%s\n", table->name, column->name, type_name(column),
		       column->description);
}

int main(void)
{
	list(&events_table);
	for_each(table, record_tables, RECORD_KINDS)
		list(*table);
	for (const struct table *const *table = other_tables; *table; table++)
		list(*table);
	return fflush(stdout) || ferror(stdout);
}
