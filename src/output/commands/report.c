/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Adds a report up, for whichever form is asked for. */

#include "config.h"

#include "output/commands/report.h"

#include <sys/param.h>

#include "analysis/omission_text.h"
#include "output/tables/report.h"
#include "output/tables/totals.h"

void report_print(const struct model *model, struct report *report, const struct totals *totals,
		  enum format format, size_t limit)
{
	struct report_summary summary = { model,
					  report,
					  totals,
					  report_sum(report),
					  .groups = report->requested_groups.by ==
								    BY_SIZE_AND_PROTOCOL ?
							    &report->groups :
							    &report->requested_groups,
					  limit };

	for (enum hw_counter counter = 0; counter < HW_COUNTERS; counter++) {
		summary.counters[counter] = -1;
		for (size_t i = 0; i < model->job.nic_count; i++)
			if (model->job.nics[i]->hw_deltas[counter] >= 0)
				summary.counters[counter] =
					(uint64_t)MAX(summary.counters[counter], 0) +
					model->job.nics[i]->hw_deltas[counter];
	}
	omissions_list_all(model, report, totals, &summary.not_seen);
	if (format == FORMAT_TEXT)
		report_print_text(&summary);
	else if (format == FORMAT_JSON)
		report_print_json(&summary);
	else if (job_has_only_counters(&model->job))
		sums_print_groups(totals, FORMAT_CSV, 0);
	else
		breakdown_print(&model->job, summary.groups, FORMAT_CSV, 0);
	names_free(&summary.not_seen);
	group_clear(&summary.all);
}
