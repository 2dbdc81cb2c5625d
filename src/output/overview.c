/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Adds a report up, for whichever form is asked for. */

#include "config.h"

#include "output/overview.h"

#include <sys/param.h>

#include "output/breakdown.h"
#include "output/caveats.h"
#include "output/sums.h"

void overview_print(const struct model *model, struct report *report, const struct totals *totals,
		    enum format format, size_t limit)
{
	struct overview overview = { model,
				     report,
				     totals,
				     report_sum(report),
				     .groups = report->regrouped.by == BY_SIZE_AND_PROTOCOL ?
						       &report->groups :
						       &report->regrouped,
				     limit };

	for (enum hw_counter counter = 0; counter < HW_COUNTERS; counter++) {
		overview.counters[counter] = -1;
		for (size_t i = 0; i < model->job.nic_count; i++)
			if (model->job.nics[i]->hw_deltas[counter] >= 0)
				overview.counters[counter] =
					(uint64_t)MAX(overview.counters[counter], 0) +
					model->job.nics[i]->hw_deltas[counter];
	}
	caveats_of(model, report, totals, &overview.caveats);
	if (format == FORMAT_TEXT)
		overview_as_text(&overview);
	else if (format == FORMAT_JSON)
		overview_as_json(&overview);
	else if (job_has_only_counters(&model->job))
		sums_print_groups(totals, FORMAT_CSV, 0);
	else
		breakdown_print(&model->job, overview.groups, FORMAT_CSV, 0);
	names_free(&overview.caveats);
	group_clear(&overview.all);
}
