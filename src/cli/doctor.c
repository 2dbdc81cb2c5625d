/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* `efa-trace doctor`: diagnoses a trace, and prints the findings. */

#include "config.h"

#include "cli/study.h"
#include "output/diagnosis.h"

static int run(const struct command *command, int argc, char **argv)
{
	static struct study study;
	struct filter *filter = NULL;
	const struct flag flags[] = {
		FORMAT_FLAG(study.reader),
		{ "where", "only findings that pass, such as 'severity == \"problem\"'",
		  .value = "EXPR", reader_parse_where, &filter },
		RANGE_FLAGS(study.reader),
		{ 0 },
	};
	char **arguments = command_parse_mixed(command, flags, argc, argv);
	struct diagnosis diagnosis;
	struct errmsg errmsg;

	if (filter && !diagnosis_bind(filter, &errmsg))
		reader_fail(&errmsg);
	study_open(&study, command, arguments);
	doctor_examine(&diagnosis, &study.model, NULL);
	reader_stop();
	diagnosis_print(&study.model.job, &diagnosis, filter, study.reader.directory,
			study.reader.format);
	if (study.reader.format != FORMAT_JSON)
		study_tell_of_device(&study);
	diagnosis_free(&diagnosis);
	filter_free(filter);
	return study_close(&study, false);
}

const struct command doctor_command = {
	.name = "doctor",
	.arguments = "[TRACE] [OPTION]...",
	.summary = "name the cause of a hang or a slowdown",
	.description =
		"Reads a trace or a snapshot, and prints what is wrong, worst first: who is at\n"
		"fault, the evidence, the time that it cost, and what to try. A cause comes before\n"
		"its symptoms. The exit status is 0 whatever it finds.",
	.example = "efa-trace doctor ~/trace --where 'severity == \"problem\"'",
	.run = run,
};
