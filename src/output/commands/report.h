/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Prints a job's report: as text on one screen, as JSON, or only its groups as CSV. */

#ifndef COMMANDS_REPORT_H
#define COMMANDS_REPORT_H

#include "analysis/bandwidth.h"
#include "analysis/call_totals.h"
#include "analysis/report.h"
#include "analysis/totals.h"
#include "output/format/printer.h"

/*
 * `totals` is NULL without counters, and `bandwidth` and `calls` may be NULL. With `is_by_calls`,
 * the groups are those of `calls`. Text shows at most `limit` groups.
 */
void report_print(const struct model *model, struct report *report, const struct totals *totals,
		  const struct bandwidth *bandwidth, const struct call_totals *calls,
		  bool is_by_calls, enum format format, size_t limit);

#endif /* COMMANDS_REPORT_H */
