/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Opens the model on a struct reader's trace, and refuses what counters alone cannot answer. */

#include "config.h"

#include "cli/analysis.h"

#include <err.h>
#include <stdio.h>

#include "model/runtime/describe.h"
#include "output/tables/messages.h"

void analysis_open(struct analysis *analysis, const struct command *command, char **arguments)
{
	struct errmsg errmsg, cause;

	reader_open_for_model(&analysis->reader, command, arguments);
	if (!selection_from_filter(&analysis->selection, analysis->filter, &errmsg))
		reader_fail(&errmsg);
	reader_start(&analysis->reader, false);
	if (!model_open(&analysis->model, &analysis->reader.reading, &cause)) {
		errmsg_set(&errmsg, "%.400s: %.600s", analysis->reader.directory, cause.text);
		reader_fail(&errmsg);
	}
	analysis->reader.omissions = analysis->model.job.omissions;
}

static _Noreturn void refuse(const struct analysis *analysis, const char *cause)
{
	struct errmsg errmsg;

	errmsg_set(&errmsg, "%.400s: %s", analysis->reader.directory, cause);
	reader_fail(&errmsg);
}

void analysis_require_messages(const struct analysis *analysis)
{
	if (job_has_only_counters(&analysis->model.job))
		refuse(analysis, ONLY_COUNTERS);
}

void analysis_require_calls(const struct analysis *analysis, const struct call_totals *totals)
{
	if (analysis->filter)
		refuse(analysis,
		       "--where chooses among messages, and not among MPI calls: `query` has "
		       "the tables mpi_sites and mpi_calls");
	if (!comm_any(analysis->model.job.trace->comm, totals->each.count))
		refuse(analysis,
		       "the trace has no totals of MPI calls: `record` writes them for a job under Open "
		       "MPI or MPICH, unless it is given --no-mpi-calls");
}

bool analysis_sum_counters(struct analysis *analysis, struct totals *totals, enum grouping by)
{
	const struct job *job = &analysis->model.job;
	bool has_only_counters = job_has_only_counters(job), has_samples;

	*totals = (struct totals){ 0 };
	if (!job_has_counters(job))
		return false;
	if (has_only_counters && analysis->filter)
		refuse(analysis,
		       "the trace has only counters, and so no messages for --where to choose among: "
		       "`report --by` groups them by rank, peer, host, nic or size");
	if (has_only_counters && !totals_can_group(by))
		refuse(analysis,
		       "the trace has only counters, which know no protocol or tag: group by rank, peer, "
		       "host, nic or size, or record with --level packets");
	totals_make(totals, &analysis->model, totals_can_group(by) ? by : BY_SIZE_AND_PROTOCOL);
	has_samples = comm_any(job->trace->comm, totals->counts.samples) || !job->endpoint_count;
	if (has_only_counters && !has_samples)
		refuse(analysis,
		       totals_are_ranged(totals) ?
			       "the trace has only counters, and no reading of them lies in that time: "
			       "`dump --event efa:count_endpoint` lists those that it has" :
			       "the trace has only counters, and no reading of them has reached it: "
			       "the job has just begun, or its recording was cut off in the first second");
	return has_samples;
}

void analysis_print_device_remark(const struct analysis *analysis)
{
	const char *remark = device_remark(&analysis->model.job);

	if (remark && analysis->reader.format == FORMAT_TEXT)
		puts(remark);
	else if (analysis->model.job.is_software)
		warnx(SOFTWARE_DEVICE);
}

int analysis_close(struct analysis *analysis, bool has_reported)
{
	model_close(&analysis->model);
	filter_free(analysis->filter);
	return reader_close(&analysis->reader, has_reported);
}
