/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A reader with a model on top. */

#include "config.h"

#include "cli/study.h"

#include <err.h>
#include <stdio.h>

#include "output/caveats.h"
#include "output/records.h"

void study_open(struct study *study, const struct command *command, char **arguments)
{
	struct errmsg errmsg, cause;

	reader_open(&study->reader, command, arguments, false);
	if (!selection_of(&study->selection, study->filter, &errmsg))
		reader_fail(&errmsg);
	reader_start(&study->reader, false);
	if (!model_open(&study->model, &study->reader.reading, &cause)) {
		errmsg_set(&errmsg, "%.400s: %.600s", study->reader.directory, cause.text);
		reader_fail(&errmsg);
	}
}

static _Noreturn void refuse(const struct study *study, const char *cause)
{
	struct errmsg errmsg;

	errmsg_set(&errmsg, "%.400s: %s", study->reader.directory, cause);
	reader_fail(&errmsg);
}

void study_need_messages(const struct study *study)
{
	if (job_has_only_counters(&study->model.job))
		refuse(study, ONLY_COUNTERS);
}

bool study_count(struct study *study, struct totals *totals, enum grouping by)
{
	const struct job *job = &study->model.job;
	bool is_all = job_has_only_counters(job), has_readings;

	*totals = (struct totals){ 0 };
	if (!job_has_counters(job))
		return false;
	if (is_all && study->filter)
		refuse(study,
		       "the trace has only counters, and so no messages for --where to choose among: "
		       "`report --by` groups them by rank, peer, host, nic or size");
	if (is_all && !totals_can_group(by))
		refuse(study,
		       "the trace has only counters, which know no protocol or tag: group by rank, peer, "
		       "host, nic or size, or record with --level packets");
	totals_make(totals, &study->model, totals_can_group(by) ? by : BY_SIZE_AND_PROTOCOL);
	has_readings = comm_any(job->trace->comm, totals->counts.readings) || !job->endpoint_count;
	if (is_all && !has_readings)
		refuse(study,
		       totals_are_ranged(totals) ?
			       "the trace has only counters, and no reading of them lies in that time: "
			       "`dump --event efa:count_endpoint` lists those that it has" :
			       "the trace has only counters, and no reading of them has reached it: "
			       "the job has just begun, or its recording was cut off in the first second");
	return has_readings;
}

void study_tell_of_device(const struct study *study)
{
	const char *remark = device_remark(&study->model.job);

	if (remark && study->reader.format == FORMAT_TEXT)
		puts(remark);
	else if (study->model.job.is_software)
		warnx(SOFTWARE_DEVICE);
}

int study_close(struct study *study, bool has_told_of_losses)
{
	model_close(&study->model);
	filter_free(study->filter);
	return reader_close(&study->reader, has_told_of_losses);
}
