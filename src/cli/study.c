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
	struct problem problem, cause;

	reader_open(&study->reader, command, arguments, false);
	if (!selection_of(&study->selection, study->filter, &problem))
		reader_fail(&problem);
	reader_start(&study->reader, false);
	if (!model_open(&study->model, &study->reader.reading, &cause)) {
		problem_set(&problem, "%.400s: %.600s", study->reader.folder, cause.text);
		reader_fail(&problem);
	}
}

void study_tell_of_device(const struct study *study)
{
	const char *remark = device_remark(&study->model.job);

	if (remark && study->reader.format == FORMAT_TEXT)
		puts(remark);
	else if (study->model.job.software)
		warnx(SOFTWARE_DEVICE);
}

int study_close(struct study *study, bool has_told_of_losses)
{
	model_close(&study->model);
	filter_free(study->filter);
	return reader_close(&study->reader, has_told_of_losses);
}
