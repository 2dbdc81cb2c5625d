/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Computes what the formats share, and chooses the format. */

#include "config.h"

#include "output/commands/report.h"

#include <sys/param.h>

#include "analysis/omission_text.h"
#include "output/commands/report_calls.h"
#include "output/commands/report_groups.h"
#include "output/commands/report_json.h"
#include "output/commands/report_text.h"

void report_print(const struct model *model, struct report *report, const struct totals *totals,
		  const struct bandwidth *bandwidth, const struct call_totals *calls,
		  bool is_by_calls, enum format format, size_t limit)
{
	bool is_regrouped = report->requested_groups.by != BY_SIZE_AND_PROTOCOL;
	struct report_summary summary = {
		.model = model,
		.report = report,
		.totals = totals,
		.bandwidth = bandwidth,
		.calls = calls && calls->each.count ? calls : NULL,
		.is_by_calls = is_by_calls,
		.all = report_sum(report),
		.groups = is_regrouped ? &report->requested_groups : &report->groups,
		.limit = limit,
	};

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
	else if (is_by_calls && summary.calls)
		report_print_calls(calls, FORMAT_CSV, SIZE_MAX, NULL);
	else if (job_has_only_counters(&model->job))
		report_print_totals(totals, FORMAT_CSV, 0, NULL);
	else
		report_print_groups(summary.groups, FORMAT_CSV, 0, NULL);
	names_free(&summary.not_seen);
	group_clear(&summary.all);
}
