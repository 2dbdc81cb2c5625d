/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */

#include "config.h"

#include "output/commands/report_calls.h"

#include <stdlib.h>

#include "output/tables/mpi.h"

void report_print_calls(const struct call_totals *totals, enum format format, size_t limit,
			struct json *parent)
{
	struct table_printer *printer =
		table_printer_open(&call_totals_table, totals->by, format, parent);
	struct call_total **sorted = call_totals_sorted(totals);

	for_each(total, sorted, MIN(totals->each.count, limit))
		table_printer_add(printer, *total);
	table_printer_close(printer);
	free(sorted);
}

void report_put_calls_summary(const struct call_totals *totals, size_t limit, struct buffer *line)
{
	size_t count = totals->each.count;

	if (count > limit)
		buffer_format(line, "the %zu with the most time of ", limit);
	buffer_format(line, "%zu %s%s, summed over all ranks and %s", count,
		      totals->by == CALLS_BY_SITE ? "site" : "function", plural(count, "s"),
		      totals->is_partial ? "the run so far" : "the whole run");
	if (!totals->has_waits)
		buffer_put(line, "; waiting needs the events of the whole run");
}
